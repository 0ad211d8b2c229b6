"""The public functions. Each joins `tables` to `core`."""
