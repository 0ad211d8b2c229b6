"""From counts to rates, findings and verdicts."""
