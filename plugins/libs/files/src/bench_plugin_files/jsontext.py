"""JSON that loses nothing: no repeated key is dropped, and no number respelt."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from bench import BenchError
from bench.plugin import Problem
from bench_plugin_files import limits
from bench_plugin_files.values import Typed, decimal, kind_of

_REMEDIES = {
    "Expecting property name": "Put keys in double quotes. JSON has no comments or last comma.",
    "Expecting ','": 'Look for a missing comma or bracket, or a quote in text that should be \\".',
    "Invalid control": "Close the text's quotes; in them, write a line break as \\n, a tab as \\t.",
    "Invalid \\": "Write a backslash as \\\\.",
    "Unterminated": "Close the text's quotes. Was the file cut short?",
    "Expecting value": "Put text in double quotes. JSON has no comments or last comma.",
}


def repeated_key(key: str, where: str = "") -> BenchError:
    return BenchError(
        f"the key {key!r} appears twice in one object.",
        where=where,
        remedy="Remove one of them, or rename it.",
    )


def not_a_row(value: Any, where: str) -> Problem:
    remedy = 'Write each row as an object, such as {"input": "...", "expected_output": "..."}.'
    return Problem(f"expected a row with named fields, found {kind_of(value)}.", where, remedy)


def syntax_problem(error: json.JSONDecodeError, where: str, column: int) -> Problem:
    remedies = (remedy for start, remedy in _REMEDIES.items() if error.msg.startswith(start))
    what = error.msg.removesuffix(" at").removesuffix(" starting")
    return Problem(
        f"not valid JSON at column {column}: {what[0].lower()}{what[1:]}.",
        where,
        next(remedies, "Mend the JSON there."),
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) != len(pairs):
        raise repeated_key(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


class Decoder:
    """Decodes values one at a time. Not for sharing between threads."""

    def __init__(self) -> None:
        self.is_plain = True
        """Whether the last value can be used without `as_fields` or `as_data`."""
        self._decode = json.JSONDecoder(
            object_pairs_hook=_object, parse_float=self._decimal, parse_constant=self._constant
        ).raw_decode

    def _decimal(self, text: str) -> float | Typed:
        number = decimal(text)
        if type(number) is Typed:
            self.is_plain = False
        return number

    @staticmethod
    def _constant(text: str) -> str | None:
        # Python writes a data frame's missing values as NaN.
        return None if text == "NaN" else text

    def decode(self, text: str, start: int = 0) -> tuple[Any, int]:
        """Return the value at `start`, and its end. Raises `JSONDecodeError` or `BenchError`."""
        self.is_plain = True
        try:
            value, end = self._decode(text, start)
        except RecursionError:
            raise limits.too_deep() from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise BenchError("a number has too many digits.", remedy="Put it in quotes.") from None
        typed = text[start:end]
        if "\\" in typed and ("\\ud" in typed or "\\uD" in typed):
            self.is_plain = False
        deepest = limits.MAX_DEPTH
        if len(typed) > 2 * deepest and typed.count("[") + typed.count("{") > deepest:
            limits.check_depth(value)
        return value, end


def _other(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else str(value)


_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_other)
_INDENTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_other, indent=2)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def dumps(value: Any, *, indent: bool = False) -> str:
    """Return strict JSON, with null for numbers that are not finite."""
    encoder = _INDENTED if indent else _COMPACT
    try:
        return encoder.encode(value)
    except ValueError:
        return encoder.encode(_finite(value))
