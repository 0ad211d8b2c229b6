"""How well columns give a group away."""
