"""Chapter 1: where bias comes from."""
