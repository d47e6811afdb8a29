"""Running a program to its end or to a limit, and saying which."""

from __future__ import annotations

import contextlib
import functools
import marshal
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Literal

from attrs import define, frozen

from bench.plugin import SampleError
from bench_plugin_code import _bubblewrap
from bench_plugin_code._syntax import literal

_MB = 2**20
_OUTPUT_MB = 16
_FILES_MB = 64
_PROCESSES = 64
_ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    # Else numerical libraries and malloc reserve memory for every core, and the limit comes early.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@frozen
class Program:
    parts: Mapping[str, str]
    """Sources by name, run in order in one namespace. `<reply>` is the model's."""
    entry_point: str | None = None
    """The function to hand to the tests' `check`."""


@frozen(kw_only=True)
class Limits:
    cpu_seconds: int
    wall_seconds: float
    memory_mb: int
    sandboxed: bool


@frozen
class Outcome:
    kind: Literal["passed", "failed", "out_of_time", "missing_module"]
    reason: str


@define
class _Watch:
    """Stops a process that runs too long or prints too much."""

    process: subprocess.Popen[bytes]
    limits: Limits
    first_output: bytes = b""
    stopped: Outcome | None = None

    def run(self) -> None:
        seconds = self.limits.wall_seconds
        late = Outcome("out_of_time", f"it had not finished after {seconds:g} s")
        timer = threading.Timer(seconds, self._stop, [late])
        reader = threading.Thread(target=self._drain, daemon=True)
        timer.daemon = True
        timer.start()
        reader.start()
        try:
            self.process.wait()
        finally:
            timer.cancel()
            self._kill()
        # Without a sandbox, a process that has left the group may hold the pipe open for ever.
        reader.join(None if self.limits.sandboxed else 1)

    def _drain(self) -> None:
        assert self.process.stdout  # noqa: S101
        size = 0
        with contextlib.suppress(OSError, ValueError):
            while size <= _OUTPUT_MB * _MB and (chunk := self.process.stdout.read(2**16)):
                self.first_output += chunk[: 2000 - len(self.first_output)]
                size += len(chunk)
        if size > _OUTPUT_MB * _MB:
            self._stop(Outcome("failed", f"it printed more than {_OUTPUT_MB} MB"))

    def _stop(self, outcome: Outcome) -> None:
        self.stopped = self.stopped or outcome
        self._kill()

    def _kill(self) -> None:
        if self.limits.sandboxed or sys.platform == "win32":
            self.process.kill()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)


def execute(program: Program, limits: Limits) -> Outcome:
    """Run the program. Raise `SampleError` where the outcome would not be of its making."""
    seal = secrets.token_hex(16)
    try:
        with tempfile.TemporaryFile(buffering=0) as exchange:
            exchange.write(marshal.dumps({**_job(program, limits), "seal": seal}))
            exchange.seek(0)
            with _started(exchange, limits) as process:
                watch = _Watch(process, limits)
                watch.run()
            exchange.seek(0)
            started, _, ending = exchange.read(2**16).partition(b"\n")
    except OSError as error:
        raise SampleError(f"the program could not be started: {error}.") from error
    if started != b"started":
        said = watch.first_output.decode(errors="replace").strip().splitlines() or ["no message"]
        raise SampleError(f"the program could not be started: {said[-1].rstrip('.')}.")
    if watch.stopped:
        return watch.stopped
    if seal.encode() in ending and (report := literal(ending.decode(errors="replace"))):
        return _reported(report, limits)
    return _unreported(process.returncode, limits)


def prove(limits: Limits) -> None:
    """Raise `SampleError` unless a harmless program runs, extension modules and all."""
    _prove_once(limits, shutil.which("bwrap"))


@functools.cache
def _prove_once(limits: Limits, bwrap: str | None) -> None:
    outcome = execute(Program({"<reply>": "import decimal, hashlib, threading"}), limits)
    if outcome.kind != "passed":
        raise SampleError(f"a trial program failed: {outcome.reason}.")


def _job(program: Program, limits: Limits) -> dict[str, Any]:
    resources = {
        "CPU": limits.cpu_seconds,
        "AS": limits.memory_mb * _MB,
        "FSIZE": _FILES_MB * _MB,
        "NOFILE": 256,
        "CORE": 0,
    }
    # Outside a sandbox this limit would count all of the user's processes.
    if limits.sandboxed:
        resources["NPROC"] = _PROCESSES
    return {
        "parts": dict(program.parts),
        "entry_point": program.entry_point,
        "packages": _bubblewrap.packages(),
        "user": limits.sandboxed and _bubblewrap.unprivileged_user(),
        "limits": resources,
        "sandboxed": limits.sandboxed,
    }


@functools.cache
def _command() -> list[str]:
    harness = Path(__file__).with_name("_harness.py").read_text(encoding="utf-8")
    return [_bubblewrap.interpreter(), "-S", "-B", "-P", "-X", "utf8", "-c", harness]


@contextlib.contextmanager
def _started(exchange: IO[bytes], limits: Limits) -> Iterator[subprocess.Popen[bytes]]:
    # In a session of its own, so that Ctrl-C in the terminal does not turn into a wrong answer.
    spawn: Callable[..., subprocess.Popen[Any]] = functools.partial(
        subprocess.Popen,
        bufsize=0,
        stdin=exchange,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    if limits.sandboxed:
        spawn = functools.partial(spawn, env={**_ENVIRONMENT, "HOME": "/tmp"})  # noqa: S108
        with _bubblewrap.sandboxed(_command(), _FILES_MB * _MB, spawn) as process:
            yield process
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        needed = {key: os.environ[key] for key in ("PATH", "SYSTEMROOT") if key in os.environ}
        environment = {**_ENVIRONMENT, **needed, "HOME": folder, "TMPDIR": folder}
        with spawn(_command(), env=environment, cwd=folder) as process:
            yield process


def _reported(report: Mapping[str, Any], limits: Limits) -> Outcome:
    if report.get("passed"):
        return Outcome("passed", "it passed every test")
    error, lines = report["error"], report["lines"]
    what = f"{error}: {report['message']}" if report["message"] else error
    if error == "ModuleNotFoundError" and "<reply>" not in lines:
        raise SampleError(f"the row's own code failed with {what}. Install it beside bench.")
    if error == "SystemExit":
        what = "it exited before the tests finished"
    elif error == "MemoryError":
        what = f"it needed more than {limits.memory_mb} MB of memory"
    places = [f"{part.strip('<>')}: {line}" for part, line in lines.items() if line]
    kind: Literal["missing_module", "failed"]
    kind = "missing_module" if error == "ModuleNotFoundError" else "failed"
    return Outcome(kind, "\n  in the ".join([what, *places]))


def _unreported(status: int, limits: Limits) -> Outcome:
    if limits.sandboxed and status < 0:
        raise SampleError(f"the sandbox was stopped from outside, by signal {-status}.")
    # Bubblewrap passes a signal on as a shell does.
    number = status - 128 if limits.sandboxed else -status
    if number == getattr(signal, "SIGXCPU", None):
        return Outcome("out_of_time", f"it used more than {limits.cpu_seconds} s of CPU time")
    how = f"was ended by signal {number}" if number > 0 else f"exited with status {status}"
    return Outcome("failed", f"it {how} before the tests finished")
