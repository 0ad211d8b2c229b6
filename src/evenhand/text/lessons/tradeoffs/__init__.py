"""Chapter 3: what closing a gap costs."""
