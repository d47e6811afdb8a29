"""The scoring rule, and the optional methods that make it pleasant to use."""

import math
import re

from attrs import field, frozen, validators

from bench.plugin import Aggregate, Attempt, BenchError, Sample, Score, Scorer, ScorerTraits, Totals

_NUMBER = r"(?:(?<!\w)-)?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"


def _last_number(text: str) -> float | None:
    numbers = [float(found.replace(",", "")) for found in re.findall(_NUMBER, text)]
    return numbers[-1] if numbers and math.isfinite(numbers[-1]) else None


def _references(sample: Sample) -> list[float]:
    numbers = [_last_number(text) for text in sample.references]
    if None in numbers or sample.expected_output == []:
        raise BenchError("expected_output holds no number.", remedy="Write one, such as 12.5.")
    return [number for number in numbers if number is not None]


@frozen
class Tolerance(Scorer):
    within: float = field(default=0.05, validator=validators.ge(0))

    def traits(self) -> ScorerTraits:
        return ScorerTraits(metric="near_enough")

    def check(self, sample: Sample) -> None:
        _references(sample)

    def default_prompt(self, sample: Sample) -> str:
        return "End your reply with your best estimate, as a number in digits."

    def score(self, attempt: Attempt) -> Score:
        answer = _last_number(attempt.text)
        if answer is None:
            return Score(False, "the reply holds no number", no_answer=True)
        references = _references(attempt.sample)
        error = min(abs(answer - reference) for reference in references)
        near = any(abs(answer - each) <= self.within * abs(each) for each in references)
        return Score(near, f"it is off by {error:g}", answer, counts={"numbers": 1, "error": error})

    def aggregate(self, totals: Totals) -> Aggregate:
        if not totals.counts.get("numbers"):
            return Aggregate()
        return Aggregate(metrics={"mean_error": totals.counts["error"] / totals.counts["numbers"]})
