"""Help for testing plugins, and programs that use bench."""

from bench.testing._scoring import aggregate, score

__all__ = ["aggregate", "score"]
