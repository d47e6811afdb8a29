"""Running a whole process, and what it cost."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(sys.executable).with_name("bench")
CORES = len(os.sched_getaffinity(0))


class Invalid(Exception):
    """A tool failed or gave a wrong result, so its time means nothing."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    """Of the process and the children that it waited for."""
    peak_mb: float
    """Of the largest of those processes."""
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def measure(*command, limit=600, kill_when=None):
    """Run a command that must succeed within `limit` seconds, or be killed once `kill_when()`."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        with subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, process_group=0
        ) as process:
            with _watched(process.pid, limit, kill_when):
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read(), err.read()
    if seconds >= limit:
        raise Invalid(f"`{' '.join(words)}` did not end within {limit} s.\n{stderr[-2000:]}")
    if process.returncode != (-signal.SIGKILL if kill_when else 0):
        raise Invalid(f"`{' '.join(words)}` exited with {process.returncode}.\n{stderr[-2000:]}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measurement(seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e6, stdout, stderr)


@contextlib.contextmanager
def _watched(group, limit, kill_when):
    deadline, over = time.monotonic() + limit, threading.Event()

    def watch():
        while not over.wait(0.02 if kill_when else 1):
            if time.monotonic() > deadline or (kill_when and kill_when()):
                break
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def median_of(runs, attempt):
    """Return the run with the median time. Each starts in an empty folder, with an empty store."""
    measured = []
    for _ in range(runs):
        with empty_folder():
            measured.append(attempt())
    return sorted(measured, key=lambda run: run.seconds)[runs // 2]


@contextlib.contextmanager
def empty_folder():
    # Under the current folder, since the system's temporary one may be in memory.
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder, contextlib.chdir(folder):
        yield


def expect(what, found, wanted):
    if not abs(found - wanted) < 1e-9:
        raise Invalid(f"{what} is {found}, and should be {wanted}.")


def bench(*arguments, samples, score=None, **options):
    """Measure a command that makes a run, and check that all its samples were scored."""
    run = measure(BENCH, *arguments, "--output", "json", **options)
    (summary,) = run.json["runs"][0]["benchmarks"]
    expect("The number of samples that bench scored", summary["scored"], samples)
    if score is not None:
        expect("bench's score", summary["score"], score)
    return run
