"""Calling a scorer as a run would, without a run."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from bench._contract.models import Request, Response
from bench._contract.samples import Sample, as_text
from bench._contract.scoring import Aggregate, Attempt, Corpus, Score, Scorer
from bench._data.reasoning import visible_reply
from bench._plugins.registry import plugins
from bench._results.totals import Sums


def _built(scorer: str | Scorer, options: Mapping[str, Any] | None) -> Scorer:
    return plugins().scorers.build(scorer, options) if isinstance(scorer, str) else scorer


def score(
    scorer: str | Scorer,
    sample: Sample,
    *replies: str | Response,
    options: Mapping[str, Any] | None = None,
    corpus: Iterable[Sample] | None = None,
    judge: Callable[[Request], Awaitable[Response]] | None = None,
) -> Score:
    """Prepare a scorer (on `corpus`, or the sample alone), check the sample, and score it.

    Give one reply for each turn.
    """
    samples = [sample] if corpus is None else list(corpus)
    prepared = _built(scorer, options).prepare(Corpus(samples, has_judge=judge is not None))
    prepared.check(sample)
    return verdict_of(prepared, sample, replies, judge)


def verdict_of(
    prepared: Scorer,
    sample: Sample,
    replies: Iterable[str | Response],
    judge: Callable[[Request], Awaitable[Response]] | None,
) -> Score:
    responses = [visible_reply(Response(r) if isinstance(r, str) else r) for r in replies]
    messages = [{"role": "user", "content": as_text(sample.input)}]
    for earlier, turn in zip(responses, sample.turns, strict=False):
        messages.append({"role": "assistant", "content": earlier.text})
        messages.append({"role": "user", "content": turn})
    verdict = prepared.score(Attempt(sample, responses, messages, judge))
    if not isinstance(verdict, Awaitable):
        return verdict

    async def awaited() -> Score:
        return await verdict

    return asyncio.run(awaited())


def aggregate(
    scorer: str | Scorer, scores: Iterable[Score], *, options: Mapping[str, Any] | None = None
) -> Aggregate:
    """Return what a scorer makes of these scores, each taken as a sample of its own."""
    sums = Sums()
    for each in scores:
        sums.add_sample([(each.value, each.metrics, each.counts)])
    return _built(scorer, options).aggregate(sums.totals())
