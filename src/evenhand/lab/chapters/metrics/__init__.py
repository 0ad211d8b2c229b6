"""Chapter 2: measuring it."""
