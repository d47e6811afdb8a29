"""A run that is killed, at whatever moment, ends as an undisturbed one does."""

import contextlib
import random
import signal
import sqlite3
import time

import bench
from bench.testing import FakeReply, cli

SAMPLES, CONCURRENCY = 1200, 8
# Storing samples takes milliseconds, so a query that lasts for hours holds the process there.
STALL = """
CREATE TRIGGER stall AFTER INSERT ON samples WHEN NEW.position = {}
BEGIN SELECT count(*) FROM samples, samples, samples, samples, samples, samples; END
"""


def _query(file, statement):
    with contextlib.closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def _being_stored(file):
    return _query(file, "SELECT id FROM runs WHERE status = 'preparing' AND name IS NULL")


def _without_timings(outcome):
    (run,) = outcome.json["runs"]
    rows = [row | {"run": None, "latency_s": None} for row in bench.open_run(run["id"]).rows()]
    return rows, {key: v for key, v in run["benchmarks"][0].items() if "latency" not in key}


def test_twenty_kills_change_nothing(server, command, sums, start, store_file, check_whole):
    arguments = command(sums(SAMPLES), "--concurrency", CONCURRENCY)
    draw, answer = random.Random(9), server.reply
    # However late a kill comes, the run cannot have ended: a finished one is not resumed.
    server.reply = lambda body: FakeReply(fault="hang") if "is 0 +" in str(body) else answer(body)

    def kill(when, delay=0.0, flags=()):
        process = start([*arguments, *flags])
        process.wait_until(when)
        time.sleep(draw.uniform(0, delay))
        process.kill()
        assert process.outcome().exit_code == -signal.SIGKILL

    kill(store_file.exists, flags=("--name", "made the store"))
    bench.list_runs()
    _query(store_file, STALL.format(draw.randrange(100, SAMPLES)))
    for _ in range(3):
        earlier = _being_stored(store_file)
        kill(lambda old=earlier: _being_stored(store_file) not in ([], old), delay=0.05)
    _query(store_file, "DROP TRIGGER stall")
    server.count = 0
    for at_start_up in draw.sample([True] * 5 + [False] * 11, 16):
        if at_start_up:
            kill(lambda: True, delay=0.6)
        else:
            goal = server.count + draw.randint(1, 150)
            kill(lambda goal=goal: server.count >= min(goal, SAMPLES), delay=0.005)
    (interrupted,) = (run for run in bench.list_runs() if not run.name)
    server.reply = answer

    outcome = cli(*arguments)

    check_whole(outcome, SAMPLES)
    assert f"Resuming run {interrupted.id}" in outcome.stderr
    assert interrupted.benchmarks[0].scored > 0
    assert server.count <= SAMPLES + 20 * 2 * CONCURRENCY
    assert _being_stored(store_file) == []
    assert _without_timings(outcome) == _without_timings(cli(*arguments))
