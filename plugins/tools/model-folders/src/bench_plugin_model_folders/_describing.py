"""Showing what was inferred of a file, and what changed in a config."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import bench
from bench.plugin import as_text
from bench_plugin_model_folders._advice import indented
from bench_plugin_model_folders._planning import FilePlan, Plan
from bench_plugin_model_folders._record import RECORD_KEY

_MOST_CHARACTERS_SHOWN = 600


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in {**new, **old}:
        if key == "per_file":
            files, earlier = new.get(key) or {}, old.get(key) or {}
            for name in {**files, **earlier}:
                found = changes(earlier.get(name) or {}, files.get(name) or {})
                yield from (f"{name}: {change}" for change in found)
        elif key != RECORD_KEY and old.get(key) != new.get(key):
            value = " ".join(_brief(new.get(key), 200).split())
            yield f"{key}: {value}" if key in new else f"{key} removed"


def _brief(value: Any, most: int) -> str:
    text = as_text(value).strip()
    return text if len(text) <= most else f"{text[:most]}…"


def describe(plan: Plan, file: FilePlan) -> str:
    found, survey = file.inspection, file.survey
    kind = file.kind.replace("+", ", ")
    if "task_type" in file.generated or (file.task_type is None and found.task_type_inferred):
        kind += " (inferred)"
    elif file.kind != survey.looks_like:
        kind += f" (as set; it looks like {survey.looks_like})"
    lines = [f"{file.name}: {found.samples:,} sample{'s' * (found.samples != 1)}, {kind}"]
    for field, columns in survey.field_map.items():
        lines.append(f"    {field} from {as_text(columns) or 'no column'}")
    messages = found.messages
    if (prompt := plan.users_prompt(file.name)) is not None:
        settings = survey.reading | {"task_type": file.task_type, "system_prompt": prompt}
        messages = bench.inspect(survey.path, **settings).messages
    own = "system_prompt" in {*file.generated, *plan.folder.written(file.name)}
    lines.append(f"    Its first sample, as it will be sent{' (prompt in per_file)' * own}:")
    for message in messages:
        content = _brief(message.get("content"), _MOST_CHARACTERS_SHOWN)
        lines.append(indented(f"{message['role']}: {content}", 2))
    if found.first.expected_output is not None:
        lines.append(f"    Expected: {_brief(found.first.expected_output, 200)}")
    return "\n".join(lines) + "\n"
