"""Short answers: containment, with SQuAD's measures beside it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from bench.plugin import Aggregate, Attempt, Sample, Score, Scorer, ScorerTraits, Totals
from bench_plugin_text import (
    excerpt,
    first_contained,
    fold,
    has_unspaced_script,
    require_text_references,
    split_words,
    squad_normalise,
    strip_decoration,
    token_overlap,
    why_empty,
)


@frozen
class QA(Scorer):
    """Correct when the reply contains a reference, as whole words."""

    metric: Literal["accuracy", "f1", "exact_match"] = "accuracy"
    """The headline. `accuracy` is containment; the other two are SQuAD's."""

    def traits(self) -> ScorerTraits:
        return ScorerTraits(metric=self.metric)

    def claim(self, samples: Sequence[Sample]) -> float:
        return 0.1 if any(sample.references for sample in samples) else 0.0

    def check(self, sample: Sample) -> None:
        require_text_references(sample)

    def default_prompt(self, sample: Sample) -> str:
        return "Answer the question. Reply with the answer alone, without explanation."

    def ideal_reply(self, sample: Sample) -> str | None:
        return next(filter(str.strip, sample.references), None)

    def score(self, attempt: Attempt) -> Score:
        text, references = attempt.text, attempt.sample.references
        found = first_contained(text, references)
        metrics = _squad_metrics(text, references)
        metrics["contains"] = float(found is not None)
        extracted = excerpt(text)
        value: bool | float
        if self.metric == "f1":
            value = metrics["f1"]
            reason = f"its words overlap the closest reference's with F1 {value:.2f}"
        elif self.metric == "exact_match":
            value = bool(metrics["exact_match"])
            reason = f"equals {'a' if value else 'no'} reference, once normalised"
        elif found is None:
            value, reason = False, "the reply does not contain the reference"
        else:
            value, reason, extracted = True, "the reply contains the reference", found
        if not extracted:
            return Score(value, why_empty(attempt.reply), no_answer=True, metrics=metrics)
        if found is None and any(each.startswith('{"') for each in references):
            return Score(value, reason, extracted, metrics=metrics, counts={"objects_missed": 1})
        return Score(value, reason, extracted, metrics=metrics)

    def aggregate(self, totals: Totals) -> Aggregate:
        if not (missed := totals.counts.get("objects_missed")):
            return Aggregate()
        note = (
            f"References that are JSON objects were compared as text, where key order and spacing "
            f"count, and {missed:,.0f} did not match. Give those rows the task_type json_match."
        )
        return Aggregate(notes=[note])


def _squad_metrics(text: str, references: Sequence[str]) -> dict[str, float]:
    """Return each measure's best over the references."""
    squad_tokens = squad_normalise(text).split()
    f1 = recall = exact = 0.0
    for reference in references:
        answer, wanted = squad_tokens, squad_normalise(reference).split()
        if has_unspaced_script(reference):
            # Split at spaces, a Chinese sentence would be one token.
            answer, wanted = split_words(fold(text)), split_words(fold(reference))
        if not wanted:
            # SQuAD leaves nothing of "A" or "*", which would then equal an empty reply.
            answer = fold(strip_decoration(text)).split()
            wanted = fold(strip_decoration(reference)).split()
        if wanted and answer == wanted:
            f1 = recall = exact = 1.0
            break
        overlap = token_overlap(answer, wanted)
        f1, recall = max(f1, overlap.f1), max(recall, overlap.recall)
    return {"f1": f1, "exact_match": exact, "recall": recall}
