"""Published judges' replies, replayed through the scorer. This checks reading, not judging."""

import json
from statistics import fmean

import pytest

from bench.plugin import Response, Sample, SampleError
from bench.testing import score


def rating_of(row):
    async def replay(request):
        return Response(row["output"])

    try:
        return score("judge", Sample(input=row["input"]), "A reply.", judge=replay).value
    except SampleError:
        return None


def win_rate_of(row):
    sample = Sample(input=row["input"], expected_output="output_1")

    async def replay(request):
        # The published judge knew the outputs as m and M; ours are A and B, by position.
        shown = request.messages[1]["content"]
        order = sorted(["output_1", "output_2"], key=shown.index)
        (label, output), *_ = row["referenced_models"].items()
        side = order.index(output)
        ranking = json.loads(row["output"])
        for entry in ranking["ordered_models"]:
            entry["model"] = "AB"[side if entry["model"] == label else 1 - side]
        return Response(json.dumps(ranking))

    reply = "output_1" if row["identical_outputs"] else "output_2"
    return score("judge", sample, reply, options={"mode": "pairwise"}, judge=replay).value


def test_ratings_are_read_as_fastchat_reads_them(oracle, agreement):
    rows = oracle("mtbench_judge")
    ratings = {row["id"]: rating_of(row) for row in rows}
    agreed = {row["id"]: ratings[row["id"]] == row["oracle"]["rating"] for row in rows}
    agreement("mtbench_judge", "judge", agreed)
    assert fmean(filter(None, ratings.values())) == pytest.approx(7.8434, abs=5e-5)


def test_rankings_are_read_as_alpaca_eval_reads_them(oracle, agreement):
    rows = [row for row in oracle("alpaca_eval") if not row["oracle"].get("ambiguous")]
    agreed = {row["id"]: win_rate_of(row) == row["oracle"]["preference"] - 1 for row in rows}
    agreement("alpaca_eval", "judge", agreed)
