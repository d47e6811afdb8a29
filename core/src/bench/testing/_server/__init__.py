"""A stand-in for a model service, on loopback."""
