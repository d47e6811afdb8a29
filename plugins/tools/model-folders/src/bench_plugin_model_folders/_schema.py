"""The keys of a config, and the checks on their values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from attrs import Factory, define

from bench import BenchError, registry, templates
from bench.plugin import SETTING_NAMES, Problem, as_text, checked_settings, did_you_mean
from bench_plugin_model_folders._document import Document
from bench_plugin_model_folders._paths import anchored, prompt_in
from bench_plugin_model_folders._safety import refusal

Warn = Callable[[str], None]

AUTO = "auto"
"""For `task_type`, inferred; for `system_prompt`, the default of each row's task type."""

FILE_SETTINGS = (
    "task_type",
    "field_map",
    "where",
    "slices",
    "limit",
    "format",
    "source_options",
    "system_prompt",
    "system_prompt_file",
    "prompt_template",
    "input_serializer",
    "temperature",
    "max_tokens",
    "top_p",
    "stop",
    "scorers",
    "scorer_options",
    "extract",
)
_IDENTITY = ("id", "description")
_KEYS = (*SETTING_NAMES, "system_prompt_file", *_IDENTITY)
_OTHER_SPELLINGS = {
    "map": "Did you mean 'field_map'?",
    "n": "Did you mean 'limit'?",
    "sheet": "Put it under source_options.",
    "backend": "Write model: BACKEND:NAME.",
    "judge_model": "Write judge: openai:NAME.",
    **dict.fromkeys(("output", "save", "dry_run", "benchmark", "config"), "It is only a flag."),
}


def _require_known(what: str, name: str, known: list[str], *, also: str = "") -> None:
    if name not in known:
        remedy = f"{did_you_mean(name, known)}Installed: {', '.join(known)}. {also}"
        raise BenchError(f"there is no {what} {name!r}.", remedy=remedy.strip())


def _check_names(key: str, value: Any) -> None:
    if key == "scorers" or (key == "task_type" and value != AUTO):
        for name in value if key == "scorers" else [value]:
            _require_known("task type", name, registry.scorer_names())
    elif key in ("model", "judge"):
        for spec in value if key == "model" else [value]:
            if ":" not in spec:
                remedy = f"Write BACKEND:NAME, such as openai:{spec}."
                raise BenchError(f"the model {spec!r} names no backend.", remedy=remedy)
            _require_known("backend", spec.partition(":")[0], registry.backend_names())
    elif key == "input_serializer" and "{{" not in value:
        known = registry.input_serializer_names()
        _require_known("input serializer", value, known, also="A {{template}} works too.")
    elif key in ("input_serializer", "prompt_template") and not templates.extract_variables(value):
        message = f"{key} has no variable, so every prompt would be the same."
        raise BenchError(message, remedy="Put in {{input}}, or a column's name in double braces.")


def _as_texts(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_texts(item) for item in value]
    return value if isinstance(value, dict) else "" if value is None else as_text(value)


def checked_value(key: str, value: Any) -> Any:
    """Return a setting's value as its type, or raise `BenchError` that has no `where`."""
    if problem := refusal(key, value):
        raise BenchError.of([problem])
    if key in ("field_map", "where") and isinstance(value, dict):
        # Columns, and the values that rows are picked by, are compared as text.
        value = {name: _as_texts(item) for name, item in value.items()}
    try:
        value = checked_settings({key: value})[key]
    except BenchError as error:
        message = f"{key}: {error.problems[0].message}"
        unquoted = isinstance(value, (int, float)) and "text, got" in message
        remedy = "Put it in quotes." if unquoted else "Correct it, or remove the line."
        raise BenchError(message, remedy=remedy) from None
    _check_names(key, value)
    return value


@define
class Checker:
    """Checks the mappings of one document, and gathers what is wrong with them."""

    document: Document
    warn: Warn
    within: Path | None
    """The model folder, if the document is part of one."""
    problems: list[Problem] = Factory(list)

    def settings(self, values: Mapping[str, Any], place: tuple[str, ...]) -> dict[str, Any]:
        """Return the settings among the values, which lie under the keys of `place`."""
        found: dict[str, Any] = {}
        for key, value in values.items():
            where = self.document.where(*place, key)
            try:
                if problem := refusal(key, value):
                    raise BenchError.of([problem])
                if key not in _KEYS:
                    self._warn_of(key, where)
                elif place and key not in FILE_SETTINGS:
                    remedy = "Move it to the top level."
                    raise BenchError(f"{key} cannot differ between files.", remedy=remedy)
                elif value is not None and key not in _IDENTITY:
                    found |= self._setting(key, value, values)
            except BenchError as error:
                self.problems += [problem.at(where) for problem in error.problems]
        return found

    def mapping(self, value: Any, *place: str, example: str) -> dict[str, Any]:
        if value is None or isinstance(value, dict):
            return value or {}
        message = f"{place[-1]} must hold keys and values."
        self.problems.append(Problem(message, self.document.where(*place), f"As in {example}"))
        return {}

    def _setting(self, key: str, value: Any, siblings: Mapping[str, Any]) -> dict[str, Any]:
        base = self.document.path.parent
        if key != "system_prompt_file":
            return {key: anchored(base, key, checked_value(key, value))}
        if siblings.get("system_prompt") is not None:
            raise BenchError("system_prompt is set as well.", remedy="Remove one of the two.")
        return {"system_prompt": prompt_in(base, as_text(value), within=self.within)}

    def _warn_of(self, key: str, where: str) -> None:
        if not key.startswith("x-"):
            hint = _OTHER_SPELLINGS.get(key) or did_you_mean(key, _KEYS).strip()
            hint = hint or "To keep a key of your own quietly, open its name with x-."
            self.warn(f"{where}: {key!r} is no setting, and is ignored. {hint}")
