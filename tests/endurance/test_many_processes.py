"""Processes that share a store never share a run."""

import contextlib

import pytest

import bench
from bench.testing import FakeReply, cli


@contextlib.contextmanager
def holding(server):
    """Answers each request with "still loading", so that no run ends within the block."""
    answer = server.reply
    server.reply = FakeReply("Loading model", status=503)
    yield
    server.reply = answer


def askers(server):
    """Each process sends its own number as its key."""
    return {headers.get("authorization") for headers in list(server.headers)}


@pytest.fixture
def together(server, start):
    """Starts the commands at once, and lets none get a reply until all are asking."""

    def outcomes(*commands):
        server.headers.clear()
        with holding(server):
            processes = [
                start([*arguments, "--api-key-env", "KEY"], prefix=("env", f"KEY=process-{at}"))
                for at, arguments in enumerate(commands)
            ]
            for at, process in enumerate(processes):
                process.wait_until(lambda at=at: f"Bearer process-{at}" in askers(server))
        return [process.outcome() for process in processes]

    return outcomes


def test_four_processes_write_to_one_new_store(together, command, sums, check_whole, tmp_path):
    store, sizes = tmp_path / "new" / "store", (200, 250, 300, 350)

    outcomes = together(*(command(sums(n, f"{n}.jsonl"), "--store", store) for n in sizes))

    for outcome, size in zip(outcomes, sizes, strict=True):
        check_whole(outcome, size, store / "runs.sqlite")
    assert len(bench.list_runs(store=store)) == 4
    assert (store / ".gitignore").read_text() == "*\n"


def test_the_same_command_twice_at_once_makes_two_whole_runs(together, command, sums, check_whole):
    arguments = command(sums(200))

    for outcome in together(arguments, arguments):
        check_whole(outcome, 200)
    assert len(bench.list_runs()) == 2


@pytest.mark.parametrize("models", [1, 3])
def test_one_of_two_resumes_an_interrupted_command(together, command, sums, check_whole, models):
    others = [flag for n in range(1, models) for flag in ("--model", f"openai:other{n}")]
    arguments = command(sums(100), *others, "--price", "0,1000000")
    interrupted = {run["id"] for run in cli(*arguments, "--max-cost", 30).json["runs"]}

    outcomes = together(arguments, arguments)

    for outcome in outcomes:
        check_whole(outcome, 100)
    first, second = ({run["id"] for run in outcome.json["runs"]} for outcome in outcomes)
    assert interrupted in (first, second)
    assert (first & second, len(bench.list_runs())) == (set(), 2 * models)


def test_a_killed_command_is_resumed_while_its_twin_lives(server, start, command, sums):
    arguments = command(sums(20))
    with holding(server):
        killed = start(arguments)
        killed.wait_until(bench.list_runs)
        twin = start(arguments)
        twin.wait_until(lambda: len(bench.list_runs()) == 2)
        living, interrupted = bench.list_runs()
        killed.kill()
        killed.wait()
        refused = cli("run", "--resume", living.id)
        again = start([*arguments, "--api-key-env", "KEY"], prefix=("env", "KEY=again"))
        again.wait_until(lambda: "Bearer again" in askers(server))

    resumed = again.outcome()
    assert f"Resuming run {interrupted.id}" in resumed.stderr
    assert f"another process is working on run {living.id}" in refused.stderr
    assert (resumed.exit_code, twin.outcome().exit_code, refused.exit_code) == (0, 0, 2)
