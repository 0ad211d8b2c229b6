"""Documents in, things to look at out."""
