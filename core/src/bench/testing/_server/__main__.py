"""The child of `FakeServer.in_own_process`. It serves until its parent closes standard input."""

import pickle
import signal
import sys

# Ctrl-C reaches the whole process group, and it is the parent's to handle.
signal.signal(signal.SIGINT, signal.SIG_IGN)
with pickle.load(sys.stdin.buffer) as server:  # noqa: S301 - written by the parent
    print(server.port, flush=True)
    sys.stdin.buffer.read()
print(server.count)
