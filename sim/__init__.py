"""One physical world, and the device side of each wire."""
