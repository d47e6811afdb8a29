"""The types and protocols that the core and its plugins share."""
