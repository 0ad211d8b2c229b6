"""Evenhand beside its peers. `python dev.py bench` runs the suites and writes docs/figures.md."""
