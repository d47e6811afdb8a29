"""Questions that the fake server can answer, with a known score."""

import json
from pathlib import Path


def write_sums(path, count, *, recorded=False):
    """Every tenth reference is wrong, so that a scorer which passes everything is found out.

    A `recorded` answer is wrong for every fifth row, so half of those flip in a comparison.
    """
    path = Path(path).resolve()
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        for row in range(1, count + 1):
            other = row * 37 % 1000
            total = row + other
            fields = {
                "input": f"What is {row} + {other}?",
                "expected_output": str(total + (row % 10 == 0)),
            }
            if recorded:
                fields["output"] = str(total - (row % 5 == 0))
            file.write(json.dumps(fields) + "\n")
    return path


def true_score(count):
    return 1 - count // 10 / count


def run_arguments(path, server, concurrency):
    model = ["--model", "openai:fake", "--base-url", server.url]
    return ["run", path, *model, "--task-type", "qa", "--concurrency", concurrency]
