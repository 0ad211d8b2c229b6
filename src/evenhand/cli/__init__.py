"""Options in, one public call, one view out."""
