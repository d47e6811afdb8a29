"""Reading one data file: its columns, and the task type that it looks like."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import define

import bench
from bench import BenchError
from bench.plugin import Problem, Sample, did_you_mean
from bench_plugin_model_folders._config import for_the_core, laid_over
from bench_plugin_model_folders._folder import Folder
from bench_plugin_model_folders._record import EXTERNAL, SUITE, UNSCORED

if TYPE_CHECKING:
    from bench.results import Inspection

FieldMap = dict[str, str | list[str]]
"""As it is written: a field's one column is text."""

MAIN_FIELDS = ("input", "expected_output")
_FOR_READING = ("format", "source_options", "prompt_template", "input_serializer", "scorer_options")
_SAMPLES_TO_JUDGE_BY = 250


class MappingError(BenchError):
    """The file lacks a column that a map names. Each problem's `where` is the field."""


def as_written(field_map: Mapping[str, Sequence[str]]) -> FieldMap:
    return {
        field: found if isinstance(found, str) else [*found] if len(found) > 1 else "".join(found)
        for field, found in field_map.items()
    }


def kind_of(inspection: Inspection) -> str:
    if inspection.curated:
        return SUITE
    if not inspection.task_types and inspection.first.external_quality_score is not None:
        return inspection.first.task_type or EXTERNAL
    return "+".join(sorted(inspection.task_types)) or UNSCORED


@define(slots=False)
class Survey:
    path: Path
    reading: dict[str, Any]
    """The settings that it was read with."""
    inspection: Inspection
    takes_shared_map: bool = False
    """Whether it has the columns that the user mapped at the top level."""
    lacks: Sequence[Problem] = ()
    """Why it does not."""

    @property
    def field_map(self) -> FieldMap:
        found = as_written(self.inspection.field_map)
        needed = {f: c for f, c in found.items() if f in MAIN_FIELDS or c != f}
        return {**needed, **self.reading["field_map"]}

    @property
    def looks_like(self) -> str:
        return kind_of(self.inspection)

    @property
    def needs_task_type(self) -> bool:
        """Whether some row leaves its task type to the config."""
        return self.inspection.task_type_inferred or "task_type" in self.reading

    @functools.cached_property
    def untyped(self) -> list[Sample]:
        """A spread of those rows."""
        settings = self.reading | {"task_type": None, "limit": _SAMPLES_TO_JUDGE_BY}
        return [s for s in bench.load_samples(self.path, **settings) if s.task_type is None]

    def as_task_type(self, task_type: str | None) -> Inspection:
        if task_type in (None, self.looks_like) or self.inspection.curated:
            return self.inspection
        return bench.inspect(self.path, **self.reading | {"task_type": task_type})


def _inspect(path: Path, reading: dict[str, Any], task_type: str | None) -> Survey:
    try:
        return Survey(path, reading, bench.inspect(path, **reading))
    except BenchError as error:
        options = reading.get("source_options", {})
        # One format's option, such as a sheet, says nothing of the files in other formats.
        blamed = {problem.setting for problem in error.problems}
        if foreign := [key for key in options if f"source_options.{key}" in blamed]:
            options = {key: value for key, value in options.items() if key not in foreign}
            return _inspect(path, reading | {"source_options": options}, task_type)
        missing = [
            problem.at(field)
            for problem in error.problems
            for field in reading["field_map"]
            if problem.setting == f"field_map.{field}"
        ]
        if missing:
            raise MappingError.of(missing) from None
        if task_type is None:
            raise
    # Rows that inference can make nothing of may still suit the task type that was named.
    return _inspect(path, reading | {"task_type": task_type}, None)


def _read(path: Path, reading: dict[str, Any], fields: FieldMap, task_type: str | None) -> Survey:
    """The core lets a field's own name stand for a column that is not there; a config may not."""
    own_names = [field for field, column in fields.items() if column == field]
    try:
        found = _inspect(path, reading | {"field_map": fields}, task_type)
        failure = None
    except MappingError:
        raise
    except BenchError as error:
        if not own_names:
            raise
        others = {field: column for field, column in fields.items() if field not in own_names}
        found, failure = _inspect(path, reading | {"field_map": others}, task_type), error
    columns = found.inspection.columns
    missing = [
        Problem(
            f"{field} is mapped to {field!r}, but there is no such column.",
            field,
            f"{did_you_mean(field, columns)}The columns are: {', '.join(columns)}.",
        )
        for field in own_names
        if field in MAIN_FIELDS and field not in columns
    ]
    if missing:
        raise MappingError.of(missing)
    if failure:
        raise failure
    return found


def located(folder: Folder, section: str | None, file: str, lacks: Sequence[Problem]) -> BenchError:
    """Point at the lines of the map that does not fit the file."""
    return BenchError.of(
        Problem(
            f"{problem.message.removesuffix('.')} in {file}.",
            folder.where(section, "field_map", problem.where),
            f"{problem.remedy}\n  Correct it, or have it inferred again: bench init --force",
        )
        for problem in lacks
    )


def survey(folder: Folder, name: str, given: Mapping[str, Any]) -> Survey:
    """Read a file, with the settings from flags that are `given` over those of the configs."""
    try:
        return _mapped(folder, name, given)
    except BenchError as error:
        own, shared = folder.written(name), folder.written()
        for key in (key for key in _FOR_READING if key in {*own, *shared} - {*given}):
            # A setting is at fault if the file reads well without it.
            try:
                _mapped(folder, name, given, without=key)
            except BenchError:
                continue
            first = error.problems[0]
            hint = "" if key in own else "\n  If it is for other files, move it under per_file."
            raise BenchError(
                f"{key} does not work for {first.where or name}: {first.message}",
                where=folder.where(name if key in own else None, key),
                remedy=(first.remedy + hint).strip(),
            ) from None
        raise


def _mapped(folder: Folder, name: str, given: Mapping[str, Any], without: str = "") -> Survey:
    """Map it as the user wrote, then as was generated before, then by inference.

    Of the flags' map, a file takes all or, lacking a column, nothing.
    """
    own, shared = folder.written(name), folder.written()
    settings = for_the_core(laid_over(laid_over(shared, own), given))
    reading = {key: settings[key] for key in _FOR_READING if key in settings and key != without}
    section, top = folder.benchmarks.section(name), folder.benchmarks.shared
    has_own_map = "field_map" in own or "field_map" in section.generated
    users = as_written((own if has_own_map else shared).get("field_map", {}))
    earlier = (section if has_own_map else top).generated.get("field_map", {})

    def read(fields: FieldMap) -> Survey:
        """A new file is mapped by its own columns, and as the others are only if that fails."""
        as_before = {**earlier, **fields}
        attempts = [as_before, fields] if section.stamp else [fields, as_before]
        errors = []
        for attempt in attempts if as_before != fields else [fields]:
            try:
                return _read(folder.files[name], reading, attempt, settings.get("task_type"))
            except BenchError as error:
                errors.append((attempt, error))
        raise next(error for attempt, error in errors if attempt == fields)

    if asked := as_written(given.get("field_map", {})):
        try:
            return read(users | asked)
        except MappingError:
            pass
    try:
        found = read(users)
    except MappingError as error:
        if has_own_map:
            raise located(folder, name, name, error.problems) from None
        try:
            found = read(asked) if asked else read({})
        except MappingError:
            found = read({})
        except BenchError as other:
            problems = located(folder, None, name, error.problems).problems
            raise BenchError.of([*problems, *other.problems]) from None
        found.lacks = error.problems
    else:
        found.takes_shared_map = bool(users) and not has_own_map
    return found
