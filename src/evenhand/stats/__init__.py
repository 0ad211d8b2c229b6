"""Counts, metrics, intervals, contrasts and exact tests. NumPy alone, and no feature."""
