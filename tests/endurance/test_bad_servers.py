"""A server that never finishes a reply costs that sample; one that is away for a while, none."""

import itertools
import time

import pytest

import bench
from bench.testing import FakeReply, FakeServer, cli

# A request's own tries last at most 11.2 s.
OUTAGE_SECONDS = 12


@pytest.mark.parametrize(
    ("fault", "timeout", "reason"),
    [
        ("hang", 0.3, "no whole reply came within 0.3 s"),
        ("trickle", 0.3, "no whole reply came within 0.3 s"),
        ("endless", 60, "had not ended after 32 MB"),
    ],
)
def test_a_reply_that_never_ends_is_an_error_of_its_sample(
    server, command, sums, check_whole, fault, timeout, reason
):
    answer = server.reply
    server.reply = lambda body: FakeReply(fault=fault) if "is 3 +" in str(body) else answer(body)

    outcome = cli(*command(sums(10), "--timeout", timeout))

    (error,) = (row for row in bench.open_run("last").rows() if row["status"] == "error")
    assert (outcome.exit_code, error["id"], error["score"]) == (3, "3", None)
    assert reason in error["reason"]
    assert outcome.json["runs"][0]["benchmarks"][0]["score"] == pytest.approx(7 / 9)
    server.reply = answer
    check_whole(cli("run", "--resume", "last", "--output", "json"), 10)


def test_a_server_that_refuses_connections_is_waited_for(server, command, sums, start, check_whole):
    process = start(command(sums(400), "--concurrency", 2))
    process.wait_until(lambda: server.count >= 20)

    server.stop()
    said = process.wait_for_line("Waiting")
    # Longer than the wait for a server that has never answered.
    time.sleep(2.5)
    server.start()

    check_whole(process.outcome(), 400)
    assert "Waiting for openai:fake: Cannot connect" in said


def _gateway(answer, status, healthy_for):
    requests, failing_until = itertools.count(), []

    def reply(body):
        if next(requests) == healthy_for:
            failing_until.append(time.monotonic() + OUTAGE_SECONDS)
        if failing_until and time.monotonic() < failing_until[0]:
            return FakeReply(body=f"<html><h1>{status}</h1></html>", status=status)
        # Slower than the refusals, so that some replies come after the outage has begun.
        return FakeReply(answer(body), delay=0.02)

    return reply


def test_an_outage_behind_a_gateway_is_waited_out_but_a_bad_request_is_not(
    server, sums, start, check_whole, only
):
    """The cases run side by side, as each takes as long as a request's tries."""
    file, answer = sums(60), server.reply

    def run(against, *flags):
        model = ("--model", "openai:fake", "--base-url", against.url)
        return start(["run", file, *model, "--output", "json", *flags])

    server.reply = lambda body: FakeReply(status=503) if "is 59 +" in str(body) else answer(body)
    with (
        FakeServer(_gateway(answer, 502, healthy_for=20)) as restarting,
        FakeServer(_gateway(answer, 503, healthy_for=20)) as asked_singly,
        FakeServer(_gateway(answer, 503, healthy_for=0)) as starting,
    ):
        poisoned = run(server)
        waiting = (
            run(restarting),
            run(asked_singly, "--concurrency", "1"),
            run(starting, "--wait", "60"),
        )
        outcomes = [process.outcome() for process in waiting]

    for outcome in outcomes:
        check_whole(outcome, 60)
        assert "Waiting for openai:fake: HTTP 50" in outcome.stderr
    outcome = poisoned.outcome()
    assert (outcome.exit_code, only(outcome)["scored"], only(outcome)["errors"]) == (3, 59, 1)
    assert "Waiting" not in outcome.stderr
