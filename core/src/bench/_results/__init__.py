"""The store, and what is computed from it."""
