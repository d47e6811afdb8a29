"""Times ROUGE against Google's rouge-score on 600-word texts, and checks that the values agree.

    python tests/perf/rouge.py

bench's side is its whole scorer: all four ROUGE figures and the word overlap.
"""

import random
import sys
import time

from rouge_score.rouge_scorer import RougeScorer

from bench.plugin import Attempt, Response, Sample
from bench_plugin_summarization import bench_scorers

WORDS = 600
PAIRS = 10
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


def main():
    scorer, draw = bench_scorers()["summarization"](), random.Random(0)

    def ours(reference, reply):
        sample = Sample(input="", expected_output=reference)
        return scorer.score(Attempt(sample, [Response(reply)])).metrics

    speedups = []
    for layout, words_a_line, theirs, name in (
        ("one line", WORDS, "rougeL", "rouge_l_f1"),
        ("30 lines", 20, "rougeL", "rouge_l_f1"),
        ("30 lines", 20, "rougeLsum", "rouge_lsum_f1"),
    ):
        pairs = [(text(draw, words_a_line), text(draw, words_a_line)) for _ in range(PAIRS)]
        official, slow = timed(RougeScorer([theirs]).score, pairs)
        found, fast = timed(ours, pairs, rounds=10)
        for expected, metrics in zip(official, found, strict=True):
            assert abs(expected[theirs].fmeasure - metrics[name]) < 1e-9
        speedups.append(slow / fast)
        print(
            f"{layout}: rouge-score's {theirs} {slow * 1e3:.1f} ms, bench's whole scorer"
            f" {fast * 1e3:.2f} ms of CPU a pair: {slow / fast:.0f} times faster"
        )
    return int(min(speedups) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
