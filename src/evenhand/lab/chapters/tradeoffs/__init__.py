"""Chapter 3: what cannot be had at once."""
