"""What the lab's four chapters say. Each has a module for its prose, and one for its live results."""
