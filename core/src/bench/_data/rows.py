"""From a file's row to a sample, and back."""

from __future__ import annotations

import json
import string
from collections.abc import Collection, Mapping
from typing import Any

import attrs

from bench import templates
from bench._contract.samples import Params, Sample, as_text
from bench._contract.sources import Row
from bench._data.column_names import FIELDS
from bench._data.field_map import FieldMap
from bench._data.fields import CLEANERS, is_blank, is_chat
from bench._data.paths import MISSING, lookup
from bench._errors import BenchError, Problem
from bench._plugins.options import configure

_CASE_CONFIG = {"model", *attrs.fields_dict(Params)}
_NO_PARAMS = Params()
_TEXT_FIELDS = ("output", "id", "category", "dataset", "group")


class RowReader:
    """Applies a field map. `keep` names mapped columns that are also wanted as they are."""

    def __init__(self, fields: FieldMap, keep: Collection[str] = ()) -> None:
        self._dialect = fields.dialect
        mapped = {field: columns for field, columns in fields.columns.items() if columns}
        plain = {*fields.file_columns, *FIELDS}
        # A column that alone gives one field, the usual case, is dealt with in one look-up.
        self._field_of: dict[str, str] = {}
        self._gathered: dict[str, tuple[str, ...]] = {}
        for field, columns in mapped.items():
            if len(columns) == 1 and columns[0] in plain and columns[0] not in self._field_of:
                self._field_of[columns[0]] = field
            else:
                self._gathered[field] = columns
        self._consumed = {c for columns in mapped.values() for c in columns}.difference(keep)
        self._input_label = ", ".join(mapped.get("input", ()))
        self._output_column = mapped.get("output", ("",))[0]
        self._suite_rows = mapped.get("input") == ("prompt",)

    def read(self, row: Row) -> dict[str, Any]:
        """Return the sample's fields, or raise `BenchError` with all that is wrong in the row."""
        raw: dict[str, Any] = {}
        extra: dict[str, Any] = {}
        for column, value in row.values.items():
            field = self._field_of.get(column)
            if field is not None:
                raw[field] = row.texts.get(column, value) if field in _TEXT_FIELDS else value
            if column not in self._consumed:
                extra[column] = value
        if row.texts and "output" not in raw and self._output_column in row.texts:
            # A blank cell in a table is an empty answer, not a missing one.
            raw["output"] = row.texts[self._output_column]
        for field, columns in self._gathered.items():
            raw[field] = self._gather(field, columns, row.values)
        if self._dialect == "chat":
            _split_off_last_reply(raw)
        if "choices" in raw:
            _letter_for_label(raw)
        fields = _cleaned(raw)
        if "turns" in fields:
            _place_first_turn(fields)
        if "input" not in fields:
            raise BenchError(
                f"the input ({self._input_label}) is empty or missing.",
                remedy="Fill it in, or remove the row.",
            )
        if extra:
            self._apply_suite_columns(fields, extra)
            fields["extra"] = extra
        fields["line"] = row.line
        return fields

    def _gather(self, field: str, columns: tuple[str, ...], values: Mapping[str, Any]) -> Any:
        found = {c: None if (v := lookup(values, c)) is MISSING else v for c in columns}
        if field == "choices" and len(columns) > 1:
            return list(found.values())
        present = {column: value for column, value in found.items() if not is_blank(value)}
        if field != "input" or len(columns) == 1:
            return next(iter(present.values()), found[columns[0]])
        if self._dialect == "alpaca":
            return "\n\n".join(map(as_text, present.values()))
        return present

    def _apply_suite_columns(self, fields: dict[str, Any], extra: dict[str, Any]) -> None:
        variables = extra.get("variables")
        if self._suite_rows and isinstance(variables, Mapping) and isinstance(fields["input"], str):
            fields["input"] = templates.render(fields["input"], extra.pop("variables"))
        config = extra.get("config")
        if isinstance(config, Mapping) and config and config.keys() <= _CASE_CONFIG:
            options = {key: v for key, v in extra.pop("config").items() if v is not None}
            if "model" in options:
                fields["model"] = as_text(options.pop("model"))
            fields["params"] = configure(_NO_PARAMS, options, what="config")


def _cleaned(raw: Mapping[str, Any]) -> dict[str, Any]:
    fields, problems = {}, []
    for field, value in raw.items():
        if type(value) is str and field in ("input", "expected_output", "output"):
            # An empty recorded answer is an answer.
            if field == "output" or (value and not value.isspace()):
                fields[field] = value
        elif not is_blank(value):
            try:
                if (cleaned := CLEANERS[field](value)) is not None:
                    fields[field] = cleaned
            except ValueError as error:
                problems.append(Problem(f"{field}: {error}."))
    if problems:
        raise BenchError.of(problems)
    return fields


def _letter_for_label(raw: dict[str, Any]) -> None:
    """Options may carry labels of their own, such as 1 to 4, by which the reference names one."""
    labels = raw["choices"].get("label") if isinstance(raw["choices"], Mapping) else None
    if isinstance(labels, list):
        letters = dict(zip(map(as_text, labels), string.ascii_uppercase, strict=False))
        reference = raw.get("expected_output")
        raw["expected_output"] = letters.get(as_text(reference), reference)


def _split_off_last_reply(raw: dict[str, Any]) -> None:
    messages, raw["expected_output"] = raw.get("input"), None
    last = messages[-1] if messages and is_chat(messages) else None
    if messages and isinstance(last, Mapping) and last.get("role") == "assistant":
        calls = [_plain_call(call) for call in last.get("tool_calls") or ()]
        raw["input"], raw["expected_output"] = messages[:-1], calls or last.get("content")


def _plain_call(call: Any) -> dict[str, Any]:
    try:
        function = call.get("function", call)
        arguments = function.get("arguments") or {}
        decoded = json.loads(arguments) if isinstance(arguments, str) else arguments
        return {"name": function["name"], "parameters": decoded}
    except (AttributeError, KeyError, ValueError) as error:
        raise BenchError(
            "the last message has a tool call that cannot be read.",
            remedy="Give each call a `name`, and `arguments` that are valid JSON.",
        ) from error


def _place_first_turn(fields: dict[str, Any]) -> None:
    """Make `turns` the later messages alone, whether or not the row lists the first among them."""
    first, *later = fields["turns"]
    if fields.setdefault("input", first) == first:
        fields["turns"] = later


_DEFAULTS = {field.name: field.default for field in attrs.fields(Sample)}


def fields_of(sample: Sample) -> dict[str, Any]:
    """Return the fields that are set, as `RowReader.read` does."""
    fields = {}
    for name, default in _DEFAULTS.items():
        value = getattr(sample, name)
        if value is not default and value != default:
            fields[name] = value
    return fields


def params_data(params: Params) -> dict[str, Any]:
    return {
        key: value for key, value in attrs.asdict(params).items() if value not in (None, (), [])
    }


def params_from(data: Mapping[str, Any] | None) -> Params:
    return Params(**{**data, "stop": tuple(data.get("stop", ()))}) if data else _NO_PARAMS


def row_of(sample: Sample) -> dict[str, Any]:
    """Return the sample as a row under the design's names, which reads back as the same sample."""
    fields = fields_of(sample)
    row = {name: fields[name] for name in ("id", *FIELDS) if name in fields}
    config = params_data(sample.params) | ({"model": sample.model} if sample.model else {})
    return with_columns(row | ({"config": config} if config else {}), sample.extra)


def with_columns(row: dict[str, Any], columns: Mapping[str, Any]) -> dict[str, Any]:
    """Add the user's own columns. One whose name is taken gets `_` after it, so none is lost."""
    for name, value in columns.items():
        while name in row and row[name] != value:
            name += "_"
        row[name] = value
    return row
