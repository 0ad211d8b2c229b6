"""Chapter 4: three fixes."""
