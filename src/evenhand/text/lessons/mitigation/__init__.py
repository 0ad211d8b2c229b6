"""Chapter 4: three places to step in."""
