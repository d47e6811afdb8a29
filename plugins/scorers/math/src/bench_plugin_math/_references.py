"""What a reference asks for, and whether a file's references look like maths."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bench.plugin import Sample, as_text
from bench_plugin_math.answers import last_boxed

_SOLUTION_END = r"####[ \t]*([^#\n]{1,200})\Z"
_NUMBER = r"-?[$€£]?(?:\d[\d,]{0,30}(?:\.\d+)?|\.\d+)(?:/\d+)?%?"
_LATEX = r"\\(?:[dt]?frac|sqrt|pi|infty|circ|begin|binom|cdot|times|pm)(?![a-z])|[\w)]\^[{\d]"
_CALLS_FOR_WORKING = (
    r"(?i)\d ?[-+*/×÷^=] ?\d|\d\D{1,300}\d|[$\\]"
    r"|\b(?:calculate|compute|solve|simplify|evaluate|sum|product|times|plus|minus|divided|twice"
    r"|half|percent|squared?|cubed?|remainder|probability)\b"
)


def gold_of(reference: str) -> str:
    """Return the answer in a reference, which may be a whole worked solution."""
    reference = reference.strip()
    marked = re.search(_SOLUTION_END, reference[-210:])
    if marked and re.fullmatch(_NUMBER, marked[1]):
        return marked[1]
    return last_boxed(reference) or (marked[1] if marked else reference)


def likeness_to_maths(samples: Sequence[Sample]) -> float:
    references = [text.strip() for sample in samples for text in sample.references]
    if not references or any(sample.choices or sample.tools for sample in samples):
        return 0.0
    solutions = sum(
        gold != text and bool(last_boxed(text) or re.fullmatch(_NUMBER, gold))
        for text, gold in zip(references, map(gold_of, references), strict=True)
    )
    if solutions >= 0.9 * len(references):
        return 0.85
    numbers = [text for text in references if re.fullmatch(_NUMBER, text)]
    latex = sum(len(text) < 200 and bool(re.search(_LATEX, text)) for text in references)
    # Beside LaTeX, MATH also has answers such as `(2, 3)` and `6 - 5i`.
    if latex and latex + len(numbers) >= 0.75 * len(references):
        return 0.7
    if len(numbers) < len(references) or _are_labels(numbers) or _are_identifiers(numbers):
        return 0.0
    problems = sum(bool(re.search(_CALLS_FOR_WORKING, as_text(s.input)[:2000])) for s in samples)
    return 0.6 if problems >= 0.6 * len(samples) else 0.0


def _are_labels(numbers: Sequence[str]) -> bool:
    distinct = len(set(numbers))
    return distinct <= 10 and len(numbers) >= 2 * distinct


def _are_identifiers(numbers: Sequence[str]) -> bool:
    """Years, postcodes and account numbers are to be matched as text."""
    if any(re.match(r"0\d", number) for number in numbers):
        return not all(len(number) <= 3 for number in numbers)  # AIME pads to three digits.
    if not all(number.isdigit() for number in numbers):
        return False
    years = sum(len(number) == 4 and "1000" <= number <= "2100" for number in numbers)
    lengths = {len(number) for number in numbers}
    return years >= 0.8 * len(numbers) or (
        len(numbers) > 2 and len(lengths) == 1 and min(lengths) >= 5
    )
