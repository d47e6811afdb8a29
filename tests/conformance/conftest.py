"""Collects how well each scorer agrees with each oracle, and prints the table."""

import pytest


@pytest.fixture
def agreement(request):
    """Records one line of the table, and fails if the share that agrees is under the target.

    `verdicts` maps each row's id to whether bench agreed on it.
    """

    def record(oracle, scorer, verdicts, *, target=1.0):
        misses = [row for row, agreed in verdicts.items() if not agreed]
        agreed = len(verdicts) - len(misses)
        line = (scorer, oracle, agreed, len(verdicts), target, misses)
        request.node.user_properties.append(("agreement", line))
        assert agreed / len(verdicts) >= target, f"{oracle} disagrees on {misses}"

    return record


def pytest_terminal_summary(terminalreporter):
    lines = sorted(
        tuple(line)
        for outcome in ("passed", "failed")
        for report in terminalreporter.stats.get(outcome, [])
        for name, line in getattr(report, "user_properties", [])
        if name == "agreement"
    )
    if lines:
        terminalreporter.section("agreement with the oracles")
    for scorer, oracle, agreed, total, target, misses in lines:
        missed = f"  differs on: {', '.join(map(str, misses))}" if misses else ""
        terminalreporter.line(
            f"{scorer:16}{oracle:34}{agreed:5} of {total:<5}{agreed / total:8.2%}"
            f"  (target {target:.0%}){missed}"
        )
