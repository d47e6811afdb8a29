"""Running the `bench` command inside a test."""

from __future__ import annotations

import contextlib
import io
import json
import os
import sys
from typing import Any

from attrs import frozen


@frozen
class Outcome:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def cli(*arguments: str | int | float | os.PathLike[str], stdin: str | bytes = b"") -> Outcome:
    """Run `bench` with these arguments in this process, and return what it printed."""
    from bench._cli.main import invoke

    out, err = (
        io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", write_through=True) for _ in "12"
    )
    real_stdin = sys.stdin
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = invoke([str(argument) for argument in arguments])
    finally:
        sys.stdin = real_stdin
    return Outcome(
        status, *(stream.buffer.getvalue().decode("utf-8", "replace") for stream in (out, err))
    )
