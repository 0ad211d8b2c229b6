"""Which thresholds keep a bound, and deciding with them."""
