"""The ifeval scorer against the reference checker's verdicts on GPT-4's replies."""

import pytest

from bench.plugin import Sample
from bench.testing import aggregate, score


@pytest.fixture(scope="module")
def scored(oracle):
    def verdict(row):
        extra = {name: row[name] for name in ("instruction_id_list", "kwargs")}
        return score("ifeval", Sample(input=row["input"], extra=extra), row["output"])

    return [(row, verdict(row)) for row in oracle("ifeval")]


@pytest.mark.parametrize("mode", ["strict", "loose"])
def test_every_stable_instruction_gets_the_reference_verdict(scored, agreement, mode):
    verdicts = {
        f"{row['id']}[{position}]": found[mode] == row["oracle"][mode][position]
        for row, verdict in scored
        for position, found in enumerate(verdict.extracted)
        if position not in row["oracle"].get("unstable", ())
    }
    assert len(verdicts) == 832
    agreement(f"ifeval ({mode})", "ifeval", verdicts)


def test_the_four_accuracies_are_those_of_a_deterministic_checker(scored):
    scores = [verdict for _, verdict in scored]
    pooled = aggregate("ifeval", scores).metrics
    figures = [
        sum(verdict.value for verdict in scores) / len(scores),
        pooled["instruction_strict"],
        sum(verdict.metrics["prompt_loose"] for verdict in scores) / len(scores),
        pooled["instruction_loose"],
    ]
    assert [round(100 * figure, 2) for figure in figures] == [77.08, 83.69, 79.67, 85.61]
