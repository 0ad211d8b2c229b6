"""The mathematics: arrays in, small immutable results out. NumPy alone, so a browser can run it."""
