"""Choosing by the log-probability of each option, as lm-eval does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from bench.plugin import Sample, SampleError


def likeliest(sample: Sample, logprobs: Sequence[float]) -> dict[str, str]:
    """Return the letter that `acc` picks and the one that `acc_norm` picks."""
    texts = [text.removeprefix(" ") for _, text in sample.continuations] or sample.choices
    if len(texts) != len(logprobs):
        raise SampleError(f"got {len(logprobs)} log-probabilities for {len(texts)} options")
    if any(map(math.isnan, logprobs)) or not any(map(math.isfinite, logprobs)):
        raise SampleError(f"the log-probabilities cannot be ranked: {list(logprobs)}")
    per_character = [
        logprob / len(text) if text else -math.inf
        for logprob, text in zip(logprobs, texts, strict=True)
    ]
    return {"acc": _first_best(logprobs), "acc_norm": _first_best(per_character)}


def _first_best(values: Sequence[float]) -> str:
    return LETTERS[values.index(max(values))]
