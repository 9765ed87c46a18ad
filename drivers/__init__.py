"""One small class per device: it sets a state and confirms it."""
