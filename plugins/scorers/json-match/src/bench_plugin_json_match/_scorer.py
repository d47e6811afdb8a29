"""Replies that are data, such as the fields extracted from a document."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs

from bench.plugin import Attempt, BenchError, Corpus, Sample, Score, Scorer, as_text
from bench_plugin_text import json_difference, read_json, unpaired, why_empty


@attrs.frozen
class JsonMatch(Scorer):
    """Correct when the reply's JSON equals the reference, with keys in any order."""

    any_order: bool = False
    """Whether the items of arrays may come in any order too."""
    keys: tuple[str, ...] = ()
    """The keys that the default prompt asks for. By default, those that the references share."""

    def claim(self, samples: Sequence[Sample]) -> float:
        referenced = [sample for sample in samples if sample.expected_output not in (None, [])]
        with_objects = sum(bool(_records(_expected(sample))) for sample in referenced)
        return 0.7 if 2 * with_objects > len(referenced) else 0.0

    def prepare(self, corpus: Corpus) -> Scorer:
        if self.keys:
            return self
        uses: Counter[str] = Counter()
        rows = 0
        for sample in corpus.samples:
            if records := _records(_expected(sample)):
                rows += 1
                uses.update({key for record in records for key in record})
        # A key of a few rows is more likely data than form, and would give their answers away.
        least = min(rows, max(2, rows / 10))
        return attrs.evolve(self, keys=tuple(sorted(key for key, n in uses.items() if n >= least)))

    def check(self, sample: Sample) -> None:
        if sample.expected_output is not None and _expected(sample) is None:
            raise BenchError(
                "expected_output is not a JSON object or array.",
                remedy='Write it as {"field": "value"}, or give the row another task_type.',
            )

    def default_prompt(self, sample: Sample) -> str:
        is_array = isinstance(_expected(sample), list)
        if not self.keys:
            return f"Reply with only a JSON {'array' if is_array else 'object'}."
        form = "array of objects" if is_array else "object"
        return f"Reply with only a JSON {form}, with the keys {', '.join(map(_quoted, self.keys))}."

    def ideal_reply(self, sample: Sample) -> str | None:
        expected = _expected(sample)
        return None if expected is None else as_text(expected)

    def score(self, attempt: Attempt) -> Score:
        expected = _expected(attempt.sample)
        given = read_json(attempt.text, arrays=isinstance(expected, list))
        metrics = {
            "field_accuracy": self._share_right(expected, given),
            "valid_json": float(_is_json(attempt.text)),
        }
        if given is None:
            reason = "the reply holds no JSON" if attempt.text.strip() else why_empty(attempt.reply)
            return Score(False, reason, no_answer=True, metrics=metrics)
        difference = json_difference(expected, given, "reply", any_order=self.any_order)
        return Score(not difference, difference or "equal as JSON", given, metrics=metrics)

    def _share_right(self, expected: Any, given: Any) -> float:
        """Fields and items that were not asked for count against it, as missing ones do."""
        if type(expected) is not type(given):
            return 0.0
        if isinstance(expected, dict):
            parts = len(expected.keys() | given.keys())
            right = sum(self._same(expected[key], given[key]) for key in expected.keys() & given)
        else:
            parts, right = max(len(expected), len(given)), self._items_right(expected, given)
        return right / parts if parts else 1.0

    def _items_right(self, expected: list[Any], given: list[Any]) -> int:
        if not self.any_order:
            return sum(map(self._same, expected, given))
        missing, _ = unpaired(expected, given, lambda ours, theirs: not self._same(ours, theirs))
        return len(expected) - len(missing)

    def _same(self, expected: Any, given: Any) -> bool:
        return not json_difference(expected, given, "", any_order=self.any_order)


def _expected(sample: Sample) -> Any:
    """Return the reference as data. A table's cell holds it as text."""
    text = as_text(sample.expected_output).strip()
    return read_json(text, in_prose=False) if text.startswith(("{", "[")) else None


def _records(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    return items if all(isinstance(item, dict) for item in items) else []


def _quoted(key: str) -> str:
    return json.dumps(key, ensure_ascii=False)


def _is_json(text: str) -> bool:
    try:
        # `int` refuses NaN and Infinity, which Python reads and JSON does not have.
        return isinstance(json.loads(text, parse_constant=int), (dict, list))
    except (ValueError, RecursionError):
        return False
