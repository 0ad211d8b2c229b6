"""A fitted rule as something to deploy: who it applies to, its file, its SQL and its lottery."""
