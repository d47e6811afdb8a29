"""Telling a file of labels from a file of short answers.

The default prompt lists the labels, so taking answers for labels would give them away. In doubt,
these rules say no.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

from bench.plugin import Sample, as_text
from bench_plugin_classify._labels import label_key

_USUAL_LABELS = (
    {"yes", "no", "maybe"},
    {"true", "false"},
    {"positive", "negative", "neutral", "mixed"},
    {"spam", "ham", "not spam"},
    {"entailment", "contradiction", "neutral", "not_entailment"},
    {"supports", "refutes", "not enough info"},
)
_QUANTITY = r"[-+$€£¥(.\\ ]*\d"
_IDENTIFIER = r"[a-z][a-z0-9]*(?:_[a-z0-9]+)+"
_ASKS_FOR_A_FACT = r"(?i)\W*(?:\w+ )?(?:who|whose|what|which|when|where|how m(?:any|uch)|name)\b"


def looks_like_labels(samples: Sequence[Sample]) -> float:
    # A repeated row repeats its answer too, which is no sign of a label.
    rows = {as_text(s.input): s for s in samples if s.references}
    if any(s.choices or s.tools or not _is_short(s.references) for s in rows.values()):
        return 0.0
    uses = Counter(key for s in rows.values() for key in set(map(label_key, s.references)))
    if len(uses) < 2:
        return 0.0
    if any(uses.keys() <= usual for usual in _USUAL_LABELS):
        return 0.6
    if _share(_QUANTITY, uses) > 0.5:
        return 0.5 if _are_class_numbers(uses, rows) else 0.0
    asks_for_facts = _share(_ASKS_FOR_A_FACT, rows) > 0.5
    if _share(_IDENTIFIER + r"\Z", uses) > 0.5 and not asks_for_facts:
        return 0.5
    if not _repeat_enough(uses, strictly=asks_for_facts):
        return 0.0
    # Single letters may be options that the input spells out, which another scorer reads better.
    return 0.3 if all(len(key) == 1 and key.isascii() for key in uses) else 0.5


def _is_short(references: Sequence[str]) -> bool:
    return all(
        len(text) <= 80 and len(text.split()) <= 8 and not text.startswith(("{", "["))
        for text in references
    )


def _share(pattern: str, texts: Collection[str]) -> float:
    return sum(re.match(pattern, text[:200]) is not None for text in texts) / len(texts)


def _repeat_enough(uses: Counter[str], *, strictly: bool) -> bool:
    total, once = uses.total(), sum(count == 1 for count in uses.values())
    if once * 2 > len(uses) or once * 3 > total:
        return False
    if strictly:
        return total >= 5 * len(uses) or (len(uses) <= 3 and total >= 3 * len(uses))
    return total >= 2.5 * len(uses) or len(uses) <= 10


def _are_class_numbers(uses: Counter[str], inputs: Collection[str]) -> bool:
    """Say whether these are codes or ratings, such as 0 and 1, rather than results of sums."""
    counts_up = any(
        uses.keys() == set(map(str, range(first, first + len(uses)))) for first in (-1, 0, 1)
    )
    return (
        (counts_up or uses.keys() == {"-1", "1"})
        and len(uses) <= 6
        and uses.total() >= 2 * len(uses)
        and _share(_ASKS_FOR_A_FACT, inputs) <= 0.5
        and _share(r"(?is).*?(?:\d\D+\d|how many|\bcount\b)", inputs) <= 0.5
    )
