"""`bench init` and `bench remap`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import BenchError
from bench.plugin import as_text
from bench_plugin_files.values import as_data
from bench_plugin_model_folders._advice import command, indented, outdated_prompts, unused_prompt
from bench_plugin_model_folders._describing import changes, describe
from bench_plugin_model_folders._folder import Folder
from bench_plugin_model_folders._planning import Plan, make_plan
from bench_plugin_model_folders._record import RECORD_KEY
from bench_plugin_model_folders._schema import Warn
from bench_plugin_model_folders._survey import as_written
from bench_plugin_suite.yamltext import block

_HEADING = """\
# Written by `bench init`. Edit it freely: `bench remap` updates only what you left alone.
# Delete a value to have it generated again.
"""
_COMMENTS = {
    "field_map": "The column that holds each field.",
    "input_serializer": "For structured input: auto, text, chat, json, key_value or a template.",
    "system_prompt": 'Sent ahead of each sample. "" sends none; auto, each row\'s default.',
    "per_file": "Settings of single files, in place of those above.",
    RECORD_KEY: "Hashes that tell generated values from your edits. Leave them as they are.",
}


def init_folder(start: Path, warn: Warn, *, force: bool, maps: Sequence[str]) -> str:
    """Write benchmarks/config.yaml, and return what to tell the user."""
    folder = Folder.open(start, warn)
    plan, replaced = _mapped(folder, _parsed(maps), force=force)
    told = [describe(plan, file) for file in plan.files.values()]
    return "\n".join(
        [*told, *replaced, *_write(plan, warn), f"Next: {command(folder, 'evaluate')}"]
    )


def remap_folder(
    start: Path, warn: Warn, *, maps: Sequence[str], reset_shared: bool, reset_files: Sequence[str]
) -> str:
    """Update benchmarks/config.yaml, and return what to tell the user."""
    folder, told = Folder.open(start, warn), []
    for name in [*([None] if reset_shared else []), *folder.named(reset_files)]:
        section = folder.benchmarks.section(name)
        section.written.pop("system_prompt_file", None)
        section.written.pop("system_prompt", None)
        if prompt := section.settings.pop("system_prompt", None):
            told.append(f"Your system prompt was:\n{indented(prompt)}")
        if "system_prompt" in folder.written(name):
            where = folder.where(name, "system_prompt")
            raise BenchError("remap does not change this file.", where=where, remedy="Remove it.")
    plan, replaced = _mapped(folder, _parsed(maps), force=False)
    return "\n".join([*told, *replaced, *_write(plan, warn)])


def _mapped(
    folder: Folder, asked: Mapping[str, list[str]], *, force: bool
) -> tuple[Plan, list[str]]:
    """Plan without the user's fields that are asked for anew, and say which those were."""
    replaced = []
    for section in (folder.benchmarks.shared, *folder.benchmarks.files.values()):
        users = section.settings.get("field_map", {})
        for field in [field for field in users if force or field in asked]:
            del users[field]
            columns = as_text(section.written["field_map"].pop(field))
            replaced.append(f"{field} is mapped anew; you had {columns}.")
        if not users:
            section.settings.pop("field_map", None)
            section.written.pop("field_map", None)
        if force:
            section.generated.pop("field_map", None)
    plan = make_plan(folder, {"field_map": asked} if asked else {}, folder.files)
    wanted = as_written(asked).items()
    if not any(wanted <= file.survey.field_map.items() for file in plan.files.values()):
        columns = ", ".join({c: 0 for file in plan.files.values() for c in file.inspection.columns})
        remedy = f"Name fields such as input or expected_output, and one file's columns: {columns}."
        raise BenchError("--map fits no file.", remedy=remedy)
    return plan, replaced


def _parsed(maps: Sequence[str]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for field, equals, column in (text.partition("=") for text in maps):
        if not (field and equals):
            raise BenchError(f"--map takes FIELD=COLUMN, and got {field!r}.")
        fields.setdefault(field, []).append(column)
    return fields


def _write(plan: Plan, warn: Warn) -> list[str]:
    document, data = plan.folder.benchmarks.document, plan.data()
    before = as_data(document.tree)
    for warning in unused_prompt(plan):
        warn(warning)
    if data == before:
        return [f"{document.path} is up to date."]
    if before:
        document.write(document.edited(data))
        listed = "".join(f"\n    {change}" for change in changes(before, data))
        return [f"Updated {document.path}.{listed}", *outdated_prompts(plan)]
    entries = (f"\n# {_COMMENTS[k]}\n{block({k: v}, indent_lists=True)}" for k, v in data.items())
    comments = [line for line in document.text.splitlines() if line.lstrip().startswith("#")]
    document.write("\n".join([*comments, _HEADING]) + "".join(entries))
    return [f"Wrote {document.path}."]
