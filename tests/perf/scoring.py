"""Scoring recorded answers: a light scorer's rate, and a heavy one's use of the cores."""

import json
import random
from functools import partial
from pathlib import Path

from measuring import CORES, bench, median_of
from tables import table, targets


def _write(name, rows):
    path = Path(name).resolve()
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def _questions(count):
    """Replies of one sentence, of which three in four hold the two-word reference."""
    draw = random.Random(0)
    words = ["".join(draw.choices("bdfgklmnprstaeiou", k=draw.randint(4, 9))) for _ in range(5000)]
    for row in range(count):
        place, first, last, other, *rest = draw.sample(words, 12)
        said = f"{first.title()} {(last if row % 4 else other).title()}"
        yield {
            "input": f"Who founded {place.title()} number {row}?",
            "expected_output": f"{first.title()} {last.title()}",
            "output": f"It was founded by {said}, who {' '.join(rest)}.",
        }


def _expansions(count):
    """Answers that only algebra can match, of which three in four are right."""
    for row in range(count):
        a, b = row + 2, row % 7 + 2
        constant = a * b + (row % 4 == 0)
        yield {
            "input": f"Multiply x + {a} by x + {b}.",
            "expected_output": f"(x+{a})(x+{b})",
            "output": rf"It is \boxed{{x^2+{a + b}x+{constant}}}.",
        }


def _score(path, task_type, count, *flags):
    return bench("score", path, "--task-type", task_type, *flags, samples=count, score=0.75)


def _rescore(path, count):
    _score(path, "qa", count)
    return bench("rescore", "last", samples=count, score=0.75)


def score(quick):
    count, runs = (4000, 1) if quick else (100_000, 3)
    sums = 20 if quick else 500
    questions = _write("questions.jsonl", _questions(count))
    algebra = partial(_score, _write("algebra.jsonl", _expansions(sums)), "math", sums)
    steps = [
        ("`score`, `qa`", count, runs, partial(_score, questions, "qa", count)),
        ("`rescore`, `qa`", count, 1, partial(_rescore, questions, count)),
        ("`score`, `math`, one worker", sums, 1, partial(algebra, "--executor-option=workers=1")),
        (f"`score`, `math`, {CORES} workers", sums, 1, algebra),
    ]
    rows, rates, busy = [], [], []
    for name, samples, times, attempt in steps:
        run = median_of(times, attempt)
        rates.append(samples / run.seconds)
        busy.append(run.cpu_seconds / run.seconds)
        figures = [f"{run.seconds:.2f}", f"{rates[-1]:,.0f}", f"{busy[-1]:.2f}"]
        rows.append([name, f"{samples:,}", times, *figures, f"{run.peak_mb:.0f}"])
    print("Recorded answers; no model is asked.")
    table(["Command", "Rows", "Runs", "Seconds", "Rows/s", "Cores busy", "Peak MB"], rows)
    targets(
        ("`score`: 15,000 rows/s", f"{rates[0]:,.0f}", rates[0] >= 15_000),
        ("`rescore`: 15,000 rows/s", f"{rates[1]:,.0f}", rates[1] >= 15_000),
        (
            "A heavy scorer uses every core (80% busy)",
            f"{busy[3]:.2f} of {CORES}, {rates[3] / rates[2]:.2f} times one worker's rate",
            busy[3] >= 0.8 * CORES,
        ),
    )
