"""One attempt at a sample, as the sample browser's script reads it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bench.plugin import Sample, as_text
from bench.results import Result, question_of, seconds_text
from bench_plugin_html._texts import Texts

_MOST_MESSAGES = 100

Part = tuple[str, Any]


class PackedAttempt(NamedTuple):
    """Texts are given by their numbers. A list of parts has a label's, then its text's."""

    verdict: str
    score: float | None
    truncated: int
    unanswered: int
    latency: str | None
    tokens: tuple[int, int] | None
    searched: tuple[int, ...] = ()
    question: int | None = None
    reference: int | None = None
    answer: int | None = None
    asked: tuple[int, ...] = ()
    answered: tuple[int, ...] = ()


def pack(result: Result, texts: Texts, *, confidential: bool) -> PackedAttempt:
    counted = result.input_tokens is not None
    figures = PackedAttempt(
        verdict=_verdict(result),
        score=result.score if result.correct is None else None,
        truncated=int(result.truncated),
        unanswered=int(result.no_answer),
        latency=None if result.latency is None else seconds_text(result.latency),
        tokens=(result.input_tokens or 0, result.output_tokens or 0) if counted else None,
    )
    if confidential:
        return figures

    def number(value: Any) -> int | None:
        return None if value is None else texts.add(as_text(value))

    def parts(found: Iterable[Part]) -> tuple[int, ...]:
        return tuple(texts.add(as_text(each)) for part in found for each in part)

    sample = result.sample
    answer = result.reason if result.status == "error" else result.output
    return figures._replace(
        searched=tuple(texts.add(as_text(each)) for each in (sample.input, *sample.choices)),
        question=number(question_of(sample)),
        reference=number(sample.expected_output),
        answer=number(result.extracted if _was_weighed(result) else answer),
        asked=parts(_asked(result)),
        answered=parts(_answered(result)),
    )


def _verdict(result: Result) -> str:
    if result.status != "scored":
        return result.status
    if result.correct is None:
        return "low" if result.failed else "graded"
    return "right" if result.correct else "wrong"


def _was_weighed(result: Result) -> bool:
    return bool(result.replies and result.replies[-1].logprobs)


def _asked(result: Result) -> Iterator[Part]:
    sample, messages = result.sample, result.messages
    if (over := len(messages) - _MOST_MESSAGES) > 0:
        gap = {"role": "…", "content": f"[… {over:,} messages left out …]"}
        messages = [messages[0], gap, *messages[over + 1 :]]
    for message in messages:
        for content in filter(None, (message.get("content"), message.get("tool_calls"))):
            yield f"Prompt: {message['role']}", content
    if not messages:
        yield from _unsent(sample)
    if sample.tools:
        yield "Tools", sample.tools
    if sample.expected_output is not None:
        yield "Reference", sample.expected_output


def _unsent(sample: Sample) -> Iterator[Part]:
    """What there is to show where no messages were sent: recorded answers, or weighed choices."""
    if sample.input:
        yield "Input", sample.input
    if sample.choices:
        yield "Choices", "\n".join(f"{chr(65 + at)}. {c}" for at, c in enumerate(sample.choices))
    if len(contexts := {context for context, _ in sample.continuations}) == 1:
        yield "Context", contexts.pop()


def _answered(result: Result) -> Iterator[Part]:
    for reply, turn in zip(result.replies[:-1], result.sample.turns, strict=False):
        yield from (("Earlier reply", reply.text), ("Then the user", turn))
    if result.replies:
        yield from _last_reply(result)
    if result.extracted is not None:
        yield "Extracted", result.extracted
    if result.reason:
        yield "Error" if result.status == "error" else "Why", result.reason
    # After the verdict, so that two runs' replies stay level however long either thought.
    if result.replies and result.replies[-1].reasoning:
        yield "Reasoning", result.replies[-1].reasoning
    if result.metrics:
        yield "Metrics", ", ".join(f"{name} {value:.4g}" for name, value in result.metrics.items())
    for name, verdict in result.side_verdicts.items():
        yield f"Scorer {name}", f"{as_text(verdict['score'])}: {verdict['reason']}"


def _last_reply(result: Result) -> Iterator[Part]:
    reply = result.replies[-1]
    if reply.logprobs:
        yield "Log-likelihoods", _weights(result.sample, reply.logprobs)
    elif reply.text or not reply.tool_calls:
        yield "Reply", reply.text
    if reply.tool_calls:
        yield "Tool calls", result.output
    if reply.refusal:
        yield "Refusal", reply.refusal


def _weights(sample: Sample, logprobs: Iterable[float]) -> str:
    endings = [ending for _, ending in sample.continuations]
    return "\n".join(
        f"{weight:.3f}  {endings[at].strip() if at < len(endings) else ''}"
        for at, weight in enumerate(logprobs)
    )
