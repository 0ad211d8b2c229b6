"""New York City's Local Law 144."""
