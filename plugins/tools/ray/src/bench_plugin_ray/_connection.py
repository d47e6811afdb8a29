"""Joining a cluster, or starting a private one."""

from __future__ import annotations

import contextlib
import logging
import os
import socket
import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

from bench.plugin import BenchError

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the whole working folder, store and all.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
# Despite its name, this makes Ray listen on loopback alone on Linux too.
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_CONNECT_SECONDS = 10.0
_REMEDY = (
    "Give the head's HOST:PORT as `ray start --head` printed it, and run bench on a node of the "
    "cluster, with the same versions of Python and Ray."
)


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Be connected within the block. A connection that the caller has made is used, and left."""
    with _environment(_QUIET if address else _QUIET | _PRIVATE):
        import ray

        if ray.is_initialized():
            if address not in (None, "auto", ray.get_runtime_context().gcs_address):
                raise BenchError(
                    f"this process is connected to Ray already, and not at {address}.",
                    remedy="Leave out the address, or call ray.shutdown() first.",
                )
            yield
            return
        # Ray prints the loss of a node to standard output, which is for results alone.
        with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
            stack.callback(ray.shutdown)
            _initialise(address)
            yield


def _initialise(address: str | None) -> None:
    import ray

    try:
        if address and address != "auto":
            _knock(address)
        ray.init(
            address or "local",
            include_dashboard=None if address else False,
            log_to_driver=False,
            logging_level=logging.ERROR,
        )
    # Each of Ray's parts has its own way to fail.
    except Exception as error:
        if address:
            raise BenchError(f"cannot join Ray at {address}: {error}", remedy=_REMEDY) from error
        remedy = "Its logs are in the folder ray under RAY_TMPDIR, or else TMPDIR."
        raise BenchError(f"Ray did not start: {error}", remedy=remedy) from error


def _knock(address: str) -> None:
    """Fail at once where Ray would go on trying for minutes."""
    if "://" in address:
        raise ValueError("the address of a dashboard or of Ray Client will not do.")
    parts = urlsplit(f"//{address}")
    if not parts.hostname or parts.port is None:
        raise ValueError("the address needs a host and a port.")
    socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()


@contextlib.contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
