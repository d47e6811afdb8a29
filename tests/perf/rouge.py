"""ROUGE against Google's rouge-score on long texts, with a check that the values agree."""

import random
import time

from measuring import expect
from rouge_score.rouge_scorer import RougeScorer
from tables import table, targets

from bench.plugin import Attempt, Response, Sample
from bench_plugin_summarization import bench_scorers

WORDS = 600
TARGET = 30


def text(draw, words_a_line):
    """Words with the skewed frequencies of real prose."""
    ranks = range(1, 3001)
    words = [f"w{rank}" for rank in draw.choices(ranks, [1 / rank for rank in ranks], k=WORDS)]
    return "\n".join(" ".join(words[i : i + words_a_line]) for i in range(0, WORDS, words_a_line))


def timed(function, pairs, rounds=1):
    start = time.process_time()
    for _ in range(rounds):
        results = [function(reference, reply) for reference, reply in pairs]
    return results, (time.process_time() - start) / (rounds * len(pairs))


def rouge(quick):
    scorer, draw = bench_scorers()["summarization"](), random.Random(0)

    def ours(reference, reply):
        sample = Sample(input="", expected_output=reference)
        return scorer.score(Attempt(sample, [Response(reply)])).metrics

    # It imports its libraries on first use.
    ours("one", "two")
    rows, speedups, count = [], [], 2 if quick else 10
    for layout, words_a_line, theirs, name in (
        ("One line", WORDS, "rougeL", "rouge_l_f1"),
        ("30 lines", 20, "rougeL", "rouge_l_f1"),
        ("30 lines", 20, "rougeLsum", "rouge_lsum_f1"),
    ):
        pairs = [(text(draw, words_a_line), text(draw, words_a_line)) for _ in range(count)]
        official, slow = timed(RougeScorer([theirs]).score, pairs)
        found, fast = timed(ours, pairs, rounds=10)
        for expected, metrics in zip(official, found, strict=True):
            expect(f"bench's {name}", metrics[name], expected[theirs].fmeasure)
        speedups.append(slow / fast)
        rows.append(
            [layout, theirs, f"{slow * 1e3:.1f}", f"{fast * 1e3:.2f}", f"{slow / fast:.0f}"]
        )
    print(
        f"CPU time for a pair of {WORDS}-word texts, inside one process. rouge-score computes one"
        " figure; bench's scorer computes all four ROUGE figures and the word overlap."
    )
    table(["Text", "Figure", "rouge-score, ms", "bench, ms", "Times faster"], rows)
    least = min(speedups)
    targets((f"{TARGET} times rouge-score's speed", f"{least:.1f} at least", least >= TARGET))
