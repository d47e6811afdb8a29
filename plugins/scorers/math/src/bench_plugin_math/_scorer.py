"""The `math` scorer."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from bench.plugin import (
    Aggregate,
    Attempt,
    BenchError,
    Response,
    Sample,
    Score,
    Scorer,
    ScorerTraits,
    Totals,
    as_text,
)
from bench_plugin_math._references import gold_of, likeness_to_maths
from bench_plugin_text import excerpt, require_text_references, why_empty


@attrs.frozen
class Math(Scorer):
    """Passes a reply whose final answer has the reference's value."""

    timeout: float = attrs.field(
        default=10.0, eq=False, validator=[attrs.validators.gt(0), attrs.validators.le(3600)]
    )
    """Seconds for the symbolic comparison of one answer."""

    def traits(self) -> ScorerTraits:
        # The computing is done in worker processes of its own, on which the threads wait.
        return ScorerTraits(runs_in="thread")

    def claim(self, samples: Sequence[Sample]) -> float:
        return likeness_to_maths(samples)

    def check(self, sample: Sample) -> None:
        require_text_references(sample)
        for gold in map(gold_of, sample.references):
            if "\n" in gold and "\\begin" not in gold and len(gold.split()) > 12:
                raise BenchError(
                    f"expected_output is a solution with no marked answer: {excerpt(gold, 60)!r}",
                    remedy="Give the answer alone, in \\boxed{}, or last after '####'.",
                )

    def default_prompt(self, sample: Sample) -> str:
        return "Solve the problem step by step. Put the final answer alone in \\boxed{}."

    def ideal_reply(self, sample: Sample) -> str | None:
        return next((f"\\boxed{{{gold_of(text)}}}" for text in sample.references), None)

    def score(self, attempt: Attempt) -> Score:
        from bench_plugin_math._equivalence import compare
        from bench_plugin_math._extract import final_answer

        sample, reply = attempt.sample, attempt.reply
        language = as_text(sample.extra.get("language") or "")
        answer = final_answer(reply.text, as_text(sample.input), truncated=reply.truncated)
        if answer is None:
            return Score(False, _why_no_answer(reply), no_answer=True)
        shown = f"{excerpt(answer.text, 80)} ({answer.how})"
        misses, timed_out = [], False
        for gold in map(gold_of, sample.references):
            found = compare(gold, answer.text, language=language, timeout=self.timeout)
            grounds = f"{excerpt(gold, 80)} ({found.how})"
            if found.equal:
                return Score(True, f"{shown} equals {grounds}", extracted=answer.text)
            misses.append(grounds)
            timed_out |= found.timed_out
        return Score(
            False,
            f"{shown} does not match {' or '.join(misses)}",
            extracted=answer.text,
            counts={"timed_out": 1} if timed_out else {},
        )

    def aggregate(self, totals: Totals) -> Aggregate:
        if not (late := totals.counts.get("timed_out")):
            return Aggregate()
        note = (
            f"{late:,.0f} of {totals.n:,} answers could not be compared within {self.timeout:g} s "
            "and count as wrong. To allow longer, rescore with --scorer-option timeout=SECONDS."
        )
        return Aggregate(notes=[note])


def _why_no_answer(reply: Response) -> str:
    if reply.truncated or not reply.text.strip():
        return why_empty(reply)
    return "the reply holds no box, no stated answer and no number"
