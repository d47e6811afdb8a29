"""Keeping scalars as they were typed."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

from attrs import frozen


@frozen
class Typed:
    """A scalar whose value would not be written back as it was typed, such as `1.10`."""

    value: Any
    text: str


def decimal(text: str) -> float | Typed:
    number = float(text)
    if repr(number) == text:
        return number
    return Typed(number if math.isfinite(number) else text, text)


def whole_characters(text: str) -> str:
    """Join surrogate pairs, and replace the halves that are left when an emoji is cut in two."""
    if text.isascii() or not re.search("[\ud800-\udfff]", text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_data(value: Any) -> Any:
    """Return plain JSON data, in which every `Typed` scalar is its value."""
    if isinstance(value, str):
        return whole_characters(value)
    if isinstance(value, Mapping):
        return {whole_characters(key): as_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_data(item) for item in value]
    return value.value if isinstance(value, Typed) else value


def as_field(value: Any) -> Any:
    """Return a row's field: it, or the items of its list, stay as typed; deeper ones are data."""
    if isinstance(value, list):
        return [item.text if isinstance(item, Typed) else as_data(item) for item in value]
    if isinstance(value, Typed) and value.value is not None:
        return value.text
    return as_data(value)


def as_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    return {whole_characters(key): as_field(value) for key, value in record.items()}


def kind_of(value: Any) -> str:
    """Name a value's type for a message."""
    value = value.value if isinstance(value, Typed) else value
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, Mapping):
        return "an object"
    if isinstance(value, (list, tuple)):
        return "a list"
    return "text" if isinstance(value, str) else "a number"
