"""Published programs, run again."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.plugin import Sample
from bench.testing import score

TEST_COLUMNS = ("test", "entry_point", "test_list", "test_setup_code")


def agrees(row):
    sample = Sample(input=row["input"], extra={key: row[key] for key in TEST_COLUMNS if key in row})
    # The official limit is 3 s.
    verdict = score("code", sample, row["output"], options={"cpu_seconds": 3})
    return verdict.value == row["oracle"].get("corrected", row["oracle"]["passed"])


@pytest.mark.parametrize("name", ["humaneval", "humaneval_chat", "mbpp", "mbpp_chat"])
def test_verdicts_match_the_official_harness(name, oracle, agreement):
    rows = oracle(name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        agreed = dict(zip((row["id"] for row in rows), pool.map(agrees, rows), strict=True))
    agreement(name, "code", agreed, target=0.99)
