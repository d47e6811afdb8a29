"""Help for testing plugins, and programs that use bench."""

from bench.testing._cli import cli
from bench.testing._scoring import aggregate, score
from bench.testing._server.replies import FakeReply
from bench.testing._server.server import FakeServer

__all__ = ["FakeReply", "FakeServer", "aggregate", "cli", "score"]
