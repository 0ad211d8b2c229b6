"""Chapter 2: what the fairness metrics ask."""
