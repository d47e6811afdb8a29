"""Calling the right tools with the right arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs

from bench.plugin import (
    Attempt,
    BenchError,
    Corpus,
    Response,
    Sample,
    Score,
    Scorer,
    ToolCall,
    as_text,
)
from bench_plugin_text import calls_in_json, never_answered, read_tool_calls, why_empty
from bench_plugin_tool_calling._differences import calls_difference

_FORM = '{"name": "<tool>", "parameters": {"<parameter>": <value>}}'


@attrs.frozen
class ToolCalling(Scorer):
    """Correct when the reply makes just the expected calls, in any order, equal as JSON."""

    tools: dict[str, tuple[str, ...]] = attrs.field(factory=dict, eq=False)
    """Each tool's parameter names, for the default prompt. By default, those in the references."""

    def claim(self, samples: Sequence[Sample]) -> float:
        read = [(s, _expected_calls(s)) for s in samples if s.expected_output is not None]
        calls = [(sample, found) for sample, found in read if found is not None]
        # An empty list, or an object with only a name, could be the answer to anything.
        telltale = any(s.tools or any(call.arguments for call in found) for s, found in calls)
        return 0.9 if telltale and 2 * len(calls) > len(read) else 0.0

    def prepare(self, corpus: Corpus) -> Scorer:
        if self.tools:
            return self
        seen: dict[str, set[str]] = {}
        for sample in corpus.samples:
            for call in _expected_calls(sample) or ():
                seen.setdefault(call.name, set()).update(call.arguments)
        return attrs.evolve(self, tools={name: tuple(sorted(seen[name])) for name in sorted(seen)})

    def check(self, sample: Sample) -> None:
        if sample.expected_output is not None and _expected_calls(sample) is None:
            raise BenchError(
                "expected_output is not a tool call.",
                remedy=f"Write it as {_FORM}, as a list of such calls, or as [] for no call.",
            )

    def default_prompt(self, sample: Sample) -> str:
        if sample.tools:
            return "Call the tools that the request needs. If none fits, answer without a call."
        form = (
            f"Reply with only a tool call, as JSON: {_FORM}\n"
            "Give only the parameters that the request needs. For several calls reply with a JSON"
            " list of them, and if no tool fits reply with []."
        )
        listed = [f"{name}({', '.join(parameters)})" for name, parameters in self.tools.items()]
        return "\n".join((form, "", "The tools:", *listed)) if listed else form

    def ideal_reply(self, sample: Sample) -> str | None:
        calls = _expected_calls(sample)
        return None if calls is None else as_text(_as_data(calls))

    def score(self, attempt: Attempt) -> Score:
        expected, given = _expected_calls(attempt.sample) or [], read_tool_calls(attempt.reply)
        if given:
            difference = calls_difference(expected, given)
            return Score(not difference, difference or "equal as JSON", _as_data(given))
        if not expected and not never_answered(attempt.reply):
            return Score(True, "no call was expected, and none was made", [])
        reason = (
            "the reply holds no tool call" if attempt.text.strip() else why_empty(attempt.reply)
        )
        return Score(False, reason, [], no_answer=True)


def _expected_calls(sample: Sample) -> list[ToolCall] | None:
    expected = sample.expected_output
    calls = calls_in_json(expected)
    if calls is None and isinstance(expected, str) and expected.lstrip().startswith(("<", "`")):
        calls = read_tool_calls(Response(expected)) or None
    if calls is None or not all(isinstance(call.arguments, dict) for call in calls):
        return None
    return calls


def _as_data(calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
    return [{"name": call.name, "parameters": call.arguments} for call in calls]
