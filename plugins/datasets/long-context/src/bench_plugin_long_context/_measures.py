"""What a task's metric is, and the token F1 that LongBench and InfiniteBench share."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from bench.plugin import Sample, Score
from bench_plugin_text import excerpt, squad_normalise, token_overlap

Measure: TypeAlias = Callable[[str, Sample], Score]
"""Scores a reply's text."""

# Both suites drop ASCII punctuation and these marks, which leave out 《 and ． among others.
_DROPPED_FROM_CHINESE = r"[\s!-/:-@\[-`{-~！-－／：-＠［-｀｛-､、-〃》-】〔-〟〰〾〿–—‘’‛-‟…‧﹏]"


def bare_chinese(text: str) -> str:
    return re.sub(_DROPPED_FROM_CHINESE, "", text.lower())


def best_f1(reply: str, sample: Sample, tokens: Callable[[str], Sequence[str]]) -> Score:
    answer = tokens(reply)
    f1 = max(token_overlap(answer, tokens(reference)).f1 for reference in sample.references)
    return Score(f1, f"token F1 with the closest reference is {f1:.2f}", excerpt(reply))


def english_f1(reply: str, sample: Sample) -> Score:
    return best_f1(reply, sample, lambda text: squad_normalise(text).split())
