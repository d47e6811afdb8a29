"""ROUGE, with the values of Google's rouge-score."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise

from bench_plugin_summarization._subsequences import common_length, covered_words
from bench_plugin_summarization._tokens import is_latin, sentences
from bench_plugin_text import token_overlap

METRICS = ("rouge_1_f1", "rouge_2_f1", "rouge_l_f1", "rouge_lsum_f1")


def rouge(reply: str, references: Sequence[str], *, stem: bool = False) -> dict[str, float]:
    """Return each F1's best over the references."""
    latin = all(map(is_latin, references))
    given = sentences(reply, latin=latin, stem=stem)
    each = [_f1s(given, sentences(text, latin=latin, stem=stem)) for text in references]
    return dict(zip(METRICS, map(max, zip(*each, strict=True)), strict=True))


def _f1s(reply: list[list[str]], reference: list[list[str]]) -> tuple[float, ...]:
    given, wanted = list(chain.from_iterable(reply)), list(chain.from_iterable(reference))
    if not given or not wanted:
        return (0.0,) * len(METRICS)
    in_order = by_sentence = common_length(wanted, given)
    if len(reply) > 1 or len(reference) > 1:
        covered = covered_words(reference, reply)
        # No word of the reply may be counted twice.
        by_sentence = round(token_overlap(covered, given).precision * len(covered))
    return (
        token_overlap(given, wanted).f1,
        token_overlap(list(pairwise(given)), list(pairwise(wanted))).f1,
        2 * in_order / (len(given) + len(wanted)),
        2 * by_sentence / (len(given) + len(wanted)),
    )
