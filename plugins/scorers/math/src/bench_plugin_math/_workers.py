"""Processes that do the symbolic comparisons.

sympy can spend hours inside one call into C, which neither a signal nor another thread can
interrupt. Only a process can be stopped for certain.
"""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from bench.plugin import SampleError


class _Worker:
    def __init__(self) -> None:
        # -P keeps a user's own `numbers.py` or `random.py` from hiding the standard library's.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bench_plugin_math._symbolic"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
            text=True,
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, *request: object) -> object:
        """Send a request, or with none await the greeting. A worker that ends gives `None`."""
        stdin, stdout = self._process.stdin, self._process.stdout
        if stdin is None or stdout is None:
            return None
        try:
            if request:
                print(json.dumps(request), file=stdin, flush=True)
            return json.loads(stdout.readline())
        except (OSError, ValueError):
            return None

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError):
            self._process.communicate()


class _Pool:
    """Starts workers as they are needed, up to one a core, and keeps those that stay well."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._slots = threading.Semaphore(cores or 1)
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()

    def compare(self, gold: str, answer: str, timeout: float) -> bool | None:
        with self._slots:
            worker, verdict = self._take(), None
            started = time.monotonic()
            try:
                verdict = worker.ask(gold, answer, timeout)
            finally:
                if not isinstance(verdict, bool):
                    self._retire(worker)
            if isinstance(verdict, bool):
                self._idle.append(worker)
                return verdict
        if time.monotonic() - started < 0.95 * timeout:
            raise SampleError("the process that compares expressions ended unexpectedly")
        return None

    def close(self) -> None:
        for worker in list(self._all):
            self._retire(worker)

    def _take(self) -> _Worker:
        with suppress(IndexError):
            while not (worker := self._idle.pop()).alive:
                self._retire(worker)
            return worker
        worker = _Worker()
        self._all.add(worker)
        if worker.ask() != "ready":
            self._retire(worker)
            raise SampleError(
                "math-verify did not start; see why with: "
                f"{sys.executable} -m bench_plugin_math._symbolic"
            )
        return worker

    def _retire(self, worker: _Worker) -> None:
        self._all.discard(worker)
        worker.stop()


# By process id, because a forked child must not talk to its parent's workers.
_pools: dict[int, _Pool] = {}


def symbolically_equal(gold: str, answer: str, timeout: float) -> bool | None:
    """Compare two LaTeX expressions, from any thread. `None` means that time ran out."""
    pool = _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), _Pool())
    return pool.compare(gold, answer, timeout)


@atexit.register
def _close() -> None:
    if pool := _pools.get(os.getpid()):
        pool.close()
