"""The search for the cheapest thresholds that keep a gap within a bound."""
