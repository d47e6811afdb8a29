"""What a row asks for, in BFCL's terms."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from bench.plugin import BenchError, Sample, did_you_mean

_LANGUAGES = ("python", "java", "javascript")
_FORM = '[{"FUNCTION": {"PARAMETER": [ACCEPTED VALUES]}}]'


class Expected(NamedTuple):
    name: str
    accepted: Mapping[str, list[Any]]
    """Each parameter's accepted values. With "" among them, it may be left out."""


class Task(NamedTuple):
    expected: list[Expected] | None
    functions: Mapping[str, Mapping[str, Any]]
    """Each function's schema of parameters."""
    language: str
    any_call: bool

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Raise `BenchError` for a row that is not in BFCL's form."""
        language = str(sample.extra.get("language") or "python").lower()
        if language not in _LANGUAGES:
            remedy = f"Use one of: {', '.join(_LANGUAGES)}."
            raise BenchError(f"bfcl does not know the language {language!r}.", remedy=remedy)
        expected = ground_truth(sample.expected_output)
        if expected is None and sample.expected_output is not None:
            raise BenchError(
                "expected_output is not in BFCL's form.",
                remedy=f"Write it as {_FORM}, or as [] for no call. For plain calls with one right"
                " value for each parameter, use --task-type tool_calling.",
            )
        functions = _functions(sample)
        if expected and len(expected) == len(functions) == 1:
            # With one function on offer BFCL goes by its name, and some references misspell it.
            expected = [Expected(next(iter(functions)), expected[0].accepted)]
        for call in expected or ():
            if call.name not in functions:
                raise BenchError(
                    f"the expected function {call.name!r} is not among the row's functions.",
                    remedy=did_you_mean(call.name, functions) + "Give its schema in 'tools'.",
                )
        any_call = str(sample.extra.get("any_call")).lower() == "true"
        return cls(expected, functions, language, any_call)

    def declared_name(self, name: str) -> str:
        """Undo the change of dots to underscores that most providers demand."""
        if name in self.functions:
            return name
        return next((known for known in self.functions if known.replace(".", "_") == name), name)


def ground_truth(reference: Any) -> list[Expected] | None:
    calls = _decoded(reference)
    if not isinstance(calls, list) or not all(isinstance(c, dict) and len(c) == 1 for c in calls):
        return None
    expected = [Expected(*pair) for call in calls for pair in call.items()]
    well_formed = all(
        isinstance(accepted, dict) and all(isinstance(v, list) for v in accepted.values())
        for _, accepted in expected
    )
    return expected if well_formed else None


def _functions(sample: Sample) -> dict[str, Mapping[str, Any]]:
    functions = _decoded(sample.extra.get("functions")) or sample.tools
    if not isinstance(functions, (list, tuple)) or not all(map(_is_function, functions)):
        raise BenchError(
            "the row's functions are not a list of function schemas.",
            remedy='Write each as {"name": ..., "parameters": {"properties": {...}}}.',
        )
    # Of two functions with one name, BFCL takes the first.
    return {function["name"]: function.get("parameters") or {} for function in reversed(functions)}


def _is_function(function: Any) -> bool:
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        return False
    parameters = function.get("parameters") or {}
    properties = parameters.get("properties", {}) if isinstance(parameters, dict) else None
    return isinstance(properties, dict) and all(isinstance(p, dict) for p in properties.values())


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value
