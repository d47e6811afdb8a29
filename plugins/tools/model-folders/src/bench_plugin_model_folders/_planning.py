"""The values to generate for a folder as it is now, which `remap` writes and `evaluate` uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from attrs import Factory, define, frozen

from bench import BenchError, registry
from bench.plugin import Problem
from bench_plugin_files.values import as_data
from bench_plugin_model_folders._config import for_the_core
from bench_plugin_model_folders._folder import Folder
from bench_plugin_model_folders._record import RECORD_KEY, SHARED, Stamp, digest, digests
from bench_plugin_model_folders._schema import AUTO
from bench_plugin_model_folders._survey import (
    MAIN_FIELDS,
    Survey,
    as_written,
    kind_of,
    located,
    survey,
)
from bench_plugin_model_folders._task_types import (
    LOOKS_LIKE,
    NAMED,
    commonest_kind,
    is_unmistakable,
    looks_the_same,
    model_task_type,
    own_task_type,
)

if TYPE_CHECKING:
    from bench.results import Inspection

DEFAULT = "default"
"""The key under which the record hashes a default prompt, to notice when it changes."""


@define
class FilePlan:
    name: str
    survey: Survey
    task_type: str | None
    """For its rows that name none."""
    inspection: Inspection
    """As it is with that task type."""
    generated: dict[str, Any] = Factory(dict)

    @property
    def kind(self) -> str:
        return kind_of(self.inspection)

    @property
    def default_prompt(self) -> str:
        return _as_block(self.inspection.default_prompt)

    @property
    def columns(self) -> str:
        return repr([self.survey.field_map.get(field) for field in MAIN_FIELDS])


def _as_block(prompt: str | None) -> str:
    # With a line end it is written as a `|` block, in which any edit is valid YAML.
    return f"{prompt.strip()}\n" if prompt else AUTO


@frozen
class Plan:
    folder: Folder
    kind: str
    """The task type that the top level is for."""
    default_prompt: str
    generated: dict[str, Any]
    files: dict[str, FilePlan]
    unread: dict[str, BenchError]

    def users_prompt(self, name: str) -> str | None:
        """Return the prompt that the user wrote, if one applies to the file."""
        planned = self.files.get(name) or self.folder.benchmarks.section(name)
        own = self.folder.written(name)
        applying = own if "system_prompt" in {*own, *planned.generated} else self.folder.written()
        prompt: str | None = for_the_core(applying).get("system_prompt")
        return prompt

    def data(self) -> dict[str, Any]:
        """Return all that benchmarks/config.yaml should hold."""
        config = self.folder.benchmarks
        named = model_task_type(self.folder) is not None
        shared = digests({**self.generated, DEFAULT: self.default_prompt, NAMED: named})
        stamps = {SHARED: Stamp(self.kind, frozenset(shared)).or_earlier(config.shared.stamp)}
        # Entries that the user left empty are no reason to write.
        written = config.document.tree.get("per_file") or {}
        entries = {name: as_data(entry) for name, entry in written.items() if not entry}
        for name in {**config.files, **self.files}:
            section, generated = config.section(name), {}
            if file := self.files.get(name):
                generated = file.generated
                seen = {digest(LOOKS_LIKE, file.survey.looks_like)}
                seen |= digests({**generated, DEFAULT: file.default_prompt})
                stamps[name] = Stamp(file.kind, frozenset(seen)).or_earlier(section.stamp)
            elif name in self.unread and section.stamp:
                generated, stamps[name] = section.generated, section.stamp
            if entry := section.with_generated(generated):
                entries[name] = entry
        data = config.shared.with_generated(self.generated)
        if entries:
            data["per_file"] = entries
        elif not written and "per_file" in config.document.tree:
            data["per_file"] = as_data(config.document.tree["per_file"])
        return data | {RECORD_KEY: {name: str(stamp) for name, stamp in stamps.items()}}


def make_plan(folder: Folder, given: Mapping[str, Any], needed: Collection[str]) -> Plan:
    """Plan every file that can be read. The problems of those in `needed` are raised."""
    surveys, unread = {}, {}
    for name in folder.files:
        try:
            surveys[name] = survey(folder, name, given)
        except BenchError as error:
            unread[name] = error
    _check_shared_map(folder, surveys, unread)
    files = {}
    for name in surveys:
        try:
            files[name] = _file_plan(folder, name, surveys)
        except BenchError as error:
            unread[name] = error
    problems: list[Problem] = [p for n in unread if n in needed for p in unread[n].problems]
    if problems:
        raise BenchError.of(problems, omitted=sum(unread[n].omitted for n in unread if n in needed))
    kind = model_task_type(folder) or commonest_kind(folder, surveys)
    lead = _lead(folder, kind, list(files.values()))
    default = lead.default_prompt if lead.kind == kind else _bare_default(kind, lead)
    plan = Plan(folder, kind, default, _shared_values(folder, lead, default), files, unread)
    for file in files.values():
        _add_own_map(plan, file)
        if "system_prompt" not in folder.written(file.name) and not _shares(plan, file, lead):
            file.generated["system_prompt"] = file.default_prompt
    return plan


def _check_shared_map(
    folder: Folder, surveys: Mapping[str, Survey], unread: Collection[str]
) -> None:
    """A map that fits only some files is for those; one that fits none is a mistake."""
    if not unread and not any(found.takes_shared_map for found in surveys.values()):
        lacking = sorted((len(found.lacks), name) for name, found in surveys.items() if found.lacks)
        for _, name in lacking:
            raise located(folder, None, name, surveys[name].lacks)


def _file_plan(folder: Folder, name: str, surveys: Mapping[str, Survey]) -> FilePlan:
    found, generated = surveys[name], own_task_type(folder, name, surveys)
    shared = model_task_type(folder) if found.needs_task_type else None
    task_type = for_the_core(folder.written(name)).get("task_type", generated or shared)
    values = {"task_type": generated} if generated else {}
    return FilePlan(name, found, task_type, found.as_task_type(task_type), values)


def _lead(folder: Folder, kind: str, files: list[FilePlan]) -> FilePlan:
    """Pick the file that the top level describes: the same as before, or else the most typical."""
    alike = Counter((file.kind, file.columns, file.default_prompt) for file in files)

    def fitness(file: FilePlan) -> tuple[int, ...]:
        section, own = folder.benchmarks.section(file.name), folder.written(file.name)
        apart = {*section.generated, *own} & {"system_prompt", "field_map"}
        return (
            file.kind == kind and "task_type" not in file.generated,
            not file.survey.lacks,
            not file.inspection.curated,
            section.stamp is not None and "field_map" not in apart,
            not apart,
            alike[file.kind, file.columns, file.default_prompt],
        )

    return max(files, key=fitness)


def _bare_default(task_type: str, lead: FilePlan) -> str:
    """The default of a task type that no file has yet."""
    try:
        return _as_block(registry.find_scorer(task_type).default_prompt(lead.inspection.first))
    except BenchError:
        return AUTO


def _shared_values(folder: Folder, lead: FilePlan, default: str) -> dict[str, Any]:
    written = folder.written()
    values = {"input_serializer": AUTO, "system_prompt": default}
    generated: dict[str, Any] = {key: value for key, value in values.items() if key not in written}
    if "field_map" in written and "field_map" not in folder.benchmarks.shared.settings:
        return generated
    users = written.get("field_map", {})
    fields = {} if lead.survey.lacks else lead.survey.field_map
    return {"field_map": {f: c for f, c in fields.items() if f not in users}, **generated}


def _add_own_map(plan: Plan, file: FilePlan) -> None:
    users = as_written(plan.folder.written().get("field_map", {}))
    own, fields = plan.folder.written(file.name).get("field_map"), file.survey.field_map
    if own is None:
        if fields != plan.generated.get("field_map", {}) | users and not file.inspection.curated:
            file.generated["field_map"] = fields
    elif "field_map" in plan.folder.benchmarks.section(file.name).settings:
        file.generated["field_map"] = {f: c for f, c in fields.items() if f not in own}


def _shares(plan: Plan, file: FilePlan, lead: FilePlan) -> bool:
    """Whether the system prompt of the top level is for this file."""
    folder = plan.folder
    section = folder.benchmarks.section(file.name)
    is_users = "system_prompt" in folder.written()
    if is_users and section.stamp:
        # A prompt that the user wrote goes on reaching the files that it reached.
        if "system_prompt" in section.generated:
            return False
        retyped = "task_type" in {*file.generated, *folder.written(file.name)}
        if looks_the_same(folder, file.name, file.survey) and (
            not retyped or file.kind == section.stamp.kind
        ):
            return True
        if model_task_type(folder) is None and is_unmistakable(file.survey):
            return False
    if file.kind != plan.kind or "task_type" in file.generated or file.survey.lacks:
        return False
    if is_users and folder.benchmarks.shared.stamp is None:
        return True
    return (file.columns, file.default_prompt) == (lead.columns, lead.default_prompt)
