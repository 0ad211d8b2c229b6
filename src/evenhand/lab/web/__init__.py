"""The page, its runtime, its server and its export."""
