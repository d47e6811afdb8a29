"""APIGen's two sets: dialogues with tools (APIGen-MT), and single requests (xLAM)."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from bench.plugin import Message, Sample, as_text
from bench_plugin_agents._schemas import xlam_tool
from bench_plugin_hub.benchmark import Benchmark, Part, Record, passage_key

_ROLES = {"human": "user", "gpt": "assistant"}
_FREE_PROSE_TOOLS = frozenset({"think", "transfer_to_human_agents"})
"""Their one argument is a note in the writer's own words, which no model could match."""


def _decoded(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _calls(value: Any) -> list[dict[str, Any]]:
    decoded = _decoded(value)
    calls = decoded if isinstance(decoded, list) else [decoded]
    return [{"name": call["name"], "arguments": _decoded(call["arguments"])} for call in calls]


def _call_message(calls: list[dict[str, Any]], turn: int) -> dict[str, Any]:
    tool_calls = [
        {
            "id": f"c{turn:04}n{number:03}",  # Some servers insist on nine letters and digits.
            "type": "function",
            "function": {"name": call["name"], "arguments": as_text(call["arguments"])},
        }
        for number, call in enumerate(calls)
    ]
    return {"role": "assistant", "content": "", "tool_calls": tool_calls}


def _results(values: list[Any], request: Message) -> Iterator[Message]:
    asked = request["tool_calls"]
    if len(values) == 1 and len(asked) > 1:
        values = _decoded(values[0])
    for call, value in zip(asked, values, strict=True):
        yield {"role": "tool", "tool_call_id": call["id"], "content": as_text(value)}


def _dialogue_samples(row: Record, part: Part) -> Iterator[Sample]:
    tools = [tool.get("function", tool) for tool in _decoded(row["tools"])]
    system = [{"role": "system", "content": row["system"]}] if row["system"] else []
    group = passage_key(as_text(row["conversations"]))
    so_far: list[Message] = []
    for speaker, turns in groupby(row["conversations"], key=lambda turn: turn["from"]):
        values = [turn["value"] for turn in turns]
        if speaker == "function_call":
            calls = [call for value in values for call in _calls(value)]
            if not any(call["name"] in _FREE_PROSE_TOOLS for call in calls):
                yield Sample(
                    input=list(so_far),
                    preamble=system,
                    tools=tools,
                    expected_output=calls,
                    group=group,
                )
            so_far.append(_call_message(calls, len(so_far)))
        elif speaker == "observation":
            so_far += _results(values, so_far[-1])
        else:
            so_far.append({"role": _ROLES[speaker], "content": "\n\n".join(values)})


def _xlam_samples(row: Record, part: Part) -> Iterator[Sample]:
    # Some rows offer two tools of one name, which providers refuse.
    tools = {tool["name"]: xlam_tool(tool) for tool in _decoded(row["tools"])}
    yield Sample(
        id=str(row["id"]),
        input={"question": row["query"]},
        tools=list(tools.values()),
        expected_output=_calls(row["answers"]),
    )


APIGEN = Benchmark(
    name="apigen",
    family="agents",
    description="The next tool call in customer-service dialogues (APIGen-MT)",
    licence="CC BY-NC 4.0; xlam CC BY 4.0",
    citation="Prabhakar et al. (2025), APIGen-MT; Liu et al. (2024), APIGen",
    size=None,
    repo="Salesforce/APIGen-MT-5k",
    revision="abc4a517d67c541f85f6470cbd8fd3186b36830e",
    gated=True,
    unconfirmed="the multi-turn set's rows and gating",
    split="train",
    variants={
        "xlam": {
            "repo": "Salesforce/xlam-function-calling-60k",
            "revision": None,
            "read": lambda part: part.repository.records("xlam_function_calling_60k.json"),
            "columns": ("id", "query", "tools", "answers"),
            "samples": _xlam_samples,
            "template": "{{question}}",
        }
    },
    read=lambda part: part.repository.records("apigen-mt_5k.json"),
    columns=("conversations", "tools", "system"),
    samples=_dialogue_samples,
    max_tokens=1024,
    scorer="tool_calling",
    metric="accuracy",
    notes=("This is training data, with no official metric. Many models have seen these rows.",),
)
