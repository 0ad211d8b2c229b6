"""What the proxy check and the scan say."""
