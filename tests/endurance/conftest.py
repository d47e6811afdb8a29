"""Real `bench` processes, and the store that they leave."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

import bench
from bench.testing import FakeServer


def _mostly_right(body):
    number = int(body["messages"][-1]["content"].split()[2])
    return str(number + 1) if number % 7 else "No idea."


@pytest.fixture
def server():
    """It gets every seventh sum wrong, so that a reply stored for another sample would show."""
    with FakeServer(_mostly_right, latency=0.005) as running:
        yield running


@pytest.fixture
def command(server):
    """Returns the arguments of a run against the server."""

    def arguments(source, *flags):
        model = ("--model", "openai:fake", "--base-url", server.url)
        return [str(each) for each in ("run", source, *model, "--output", "json", *flags)]

    return arguments


class Outcome(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


class Process(subprocess.Popen):
    def outcome(self):
        stdout, stderr = self.communicate(timeout=120)
        return Outcome(self.returncode, stdout, stderr)

    def wait_for_line(self, words):
        """Read standard error up to the line that has these words, and return that line."""
        return next(line for line in self.stderr if words in line)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.poll() is None, self.outcome().stderr
            assert time.monotonic() < deadline, "it did not happen in time"
            time.sleep(0.005)


@pytest.fixture
def start():
    """Starts `bench` in a process of its own, which ends with the test at the latest."""
    with contextlib.ExitStack() as stack:

        def started(arguments, prefix=()):
            whole = [*prefix, sys.executable, "-m", "bench", *arguments]
            process = Process(whole, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield started


@pytest.fixture
def store_file():
    return Path(os.environ["BENCH_STORE"], "runs.sqlite")


@pytest.fixture
def check_whole(store_file):
    """Checks that the store is sound, and that a command gave each sum the server's answer."""

    def check(outcome, samples, file=store_file):
        assert outcome.exit_code == 0, outcome.stderr
        with contextlib.closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        expected = [
            (str(n), str(n + 1) if n % 7 else "No idea.", n % 7 > 0) for n in range(samples)
        ]
        for run in outcome.json["runs"]:
            rows = bench.open_run(run["id"], store=file.parent).rows()
            assert [(row["id"], row["output"], row["correct"]) for row in rows] == expected
            assert (run["complete"], run["benchmarks"][0]["scored"]) == (True, samples)

    return check
