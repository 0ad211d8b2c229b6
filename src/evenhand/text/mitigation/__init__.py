"""The comparison of fixes in words, tables and charts."""
