"""What a fitted policy says about itself."""
