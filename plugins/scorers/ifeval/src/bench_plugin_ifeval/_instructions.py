"""Reading a row's instructions, and applying them strictly and loosely."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from bench.plugin import BenchError, Problem, Sample, did_you_mean
from bench_plugin_ifeval._linguistics import language_codes
from bench_plugin_ifeval._rules import RULES, Finding


class Instruction(NamedTuple):
    id: str
    kwargs: Mapping[str, Any]

    def strictly(self, reply: str) -> Finding:
        if not reply.strip():
            return Finding(False, "the reply is blank")
        return RULES[self.id](reply, **self.kwargs)

    def followed_by_a_variant(self, reply: str) -> bool:
        """Loose scoring forgives a line of preamble, a closing line, and Markdown's asterisks."""
        lines = reply.split("\n")
        trimmed = ["\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1])]
        variants = dict.fromkeys([*trimmed, *(x.replace("*", "") for x in (reply, *trimmed))])
        return any(self.strictly(text).followed for text in variants if text != reply)


def instructions_of(sample: Sample) -> list[Instruction]:
    """Return the row's instructions, or raise `BenchError` with all that is wrong with them."""
    ids = _as_list(sample.extra.get("instruction_id_list"))
    if not ids or not all(isinstance(name, str) for name in ids):
        raise BenchError(
            "instruction_id_list must be a list of one or more instruction ids.",
            remedy='For example: "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]',
        )
    given = [x or {} for x in _as_list(sample.extra.get("kwargs")) or [{}] * len(ids)]
    if len(given) != len(ids) or not all(isinstance(kwargs, Mapping) for kwargs in given):
        raise BenchError(
            f"kwargs must be a list with one object for each of the {len(ids)} instruction ids.",
            remedy="Use {} for an instruction that takes none.",
        )
    instructions = [
        Instruction(name, {key: _tidied(key, kwargs.get(key)) for key in _parameters(name)})
        for name, kwargs in zip(ids, given, strict=True)
    ]
    if problems := [problem for item in instructions for problem in _problems(item)]:
        raise BenchError.of(problems)
    return instructions


def _as_list(value: Any) -> list[Any]:
    """A spreadsheet's cell holds the list as JSON text, and one item may stand for a list."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, (list, tuple)):
        return list(value)
    return [value] if value else []


@cache
def _parameters(name: str) -> list[str]:
    return list(inspect.signature(RULES[name]).parameters)[1:] if name in RULES else []


def _is_count(key: str) -> bool:
    return key.startswith(("num_", "nth_")) or key.endswith("frequency")


def _tidied(key: str, value: Any) -> Any:
    # pandas turns whole numbers into floats, and gaps into NaN.
    if isinstance(value, float):
        return int(value) if value.is_integer() else None if value != value else value
    if isinstance(value, str) and _is_count(key) and value.isdecimal():
        return int(value)
    return (
        [value]
        if isinstance(value, str) and key.endswith("words") and not _is_count(key)
        else value
    )


def _problems(instruction: Instruction) -> Iterator[Problem]:
    name, kwargs = instruction
    if name not in RULES:
        remedy = did_you_mean(name, RULES).strip() or f"Known ids: {', '.join(RULES)}."
        yield Problem(f"instruction_id_list: no instruction is named {name!r}.", remedy=remedy)
    for key, value in kwargs.items():
        if wanted := _unmet(key, value, kwargs):
            has = f"needs {key}" if value is None else f"cannot take {key}={value!r}"
            yield Problem(f"kwargs: {name} {has}.", remedy=f"Set {key} to {wanted}.")


def _unmet(key: str, value: Any, kwargs: Mapping[str, Any]) -> str | None:
    """Say what the value should be, if it is not that."""
    if key == "nth_paragraph":
        most = kwargs["num_paragraphs"]
        fine = type(value) is int and 1 <= value <= (most if type(most) is int else value)
        wanted = "a whole number from 1 to num_paragraphs"
    elif _is_count(key):
        fine, wanted = type(value) is int and value >= 0, "a whole number, 0 or more"
    elif key.endswith("relation"):
        fine, wanted = value in ("less than", "at least"), "'less than' or 'at least'"
    elif key.endswith("words"):
        fine = isinstance(value, (list, tuple)) and bool(value) and all(map(_is_text, value))
        wanted = "a list of words"
    elif key == "language":
        fine, wanted = value in language_codes(), f"one of {', '.join(language_codes())}"
    elif key == "letter":
        fine, wanted = isinstance(value, str) and len(value) == 1, "one character"
    else:
        fine, wanted = _is_text(value), "some text"
    return None if fine else wanted


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())
