"""Data-free chart specifications, one module for each kind of chart."""
