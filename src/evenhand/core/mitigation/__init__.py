"""The baseline and the three fixes, compared on one split."""
