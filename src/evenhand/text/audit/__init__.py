"""An audit in words, tables and charts."""
