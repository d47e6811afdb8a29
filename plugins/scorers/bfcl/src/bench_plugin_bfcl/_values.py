"""BFCL's rules for one argument. They are kept even where they are harsh."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from bench_plugin_bfcl._literals import read_literal
from bench_plugin_text import excerpt

_TYPE_NAMES: dict[type, str] = {
    str: "string any char",
    int: "integer byte short long bigint",
    float: "float double number",
    bool: "boolean",
    list: "array tuple arraylist queue stack",
    dict: "dict object hashmap hashtable",
}
_TYPES = {name: kind for kind, names in _TYPE_NAMES.items() for name in names.split()}
_IGNORED_IN_STRINGS = str.maketrans("'", '"', " ,./-_*^")


def value_fault(
    value: Any, schema: Mapping[str, Any], accepted: Sequence[Any], language: str
) -> str | None:
    """Say what is wrong with an argument, if anything is."""
    declared = _declared_type(schema) or type(value)
    if language != "python":
        if not isinstance(value, str):
            return f"is {_shown(value)}, but {language} arguments are source text in a string"
        value = read_literal(value, schema, language)
    elif declared is float and type(value) is int and abs(value) < 1e308:
        value = float(value)
    elif schema.get("type") == "tuple" and type(value) is tuple:
        value = list(value)
    item_type = _declared_type(schema.get("items")) if declared is list else None
    if item_type and language != "python" and schema["items"]["type"] == "any":
        item_type = None
    listed = _listed_type(accepted)
    has_declared_type = type(value) is declared and _items_fit(value, item_type, accepted)
    if not has_declared_type and type(value) is not listed:
        return f"is {_shown(value)}, which is not of the type {schema.get('type')}"
    # Accepted values of another type stand for a variable's name, and are compared as they are.
    if has_declared_type and listed in (None, declared):
        matches = any(_matches(value, option, item_type) for option in accepted)
    elif declared is listed:
        return f"is {_shown(value)}, whose items are not of the type {schema['items']['type']}"
    else:
        matches = value in accepted
    return None if matches else f"is {_shown(value)}, not one of {_shown(accepted)}"


def _declared_type(schema: Any) -> type | None:
    return _TYPES.get(str(schema.get("type")).lower()) if isinstance(schema, dict) else None


def _listed_type(accepted: Sequence[Any]) -> type | None:
    return next((type(option) for option in accepted if option != ""), None)


def _items_fit(items: Any, item_type: type | None, accepted: Sequence[Any]) -> bool:
    return item_type is None or any(
        not isinstance(option, list)
        or all(type(item) in (item_type, _listed_type(option)) for item in items)
        for option in accepted
    )


def _matches(value: Any, option: Any, item_type: type | None) -> bool:
    if isinstance(value, dict):
        return _dict_matches(value, option)
    if not isinstance(value, list):
        return bool(_loose(value) == _loose(option))
    # An empty list passes for a list that may be left out.
    if not isinstance(option, (list, str)) or len(value) != len(option):
        return False
    if item_type is dict:
        return all(map(_dict_matches, value, option))
    return list(map(_loose, value)) == list(map(_loose, option))


def _dict_matches(value: Any, option: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(option, dict)) or value.keys() - option.keys():
        return False
    for key, listed in option.items():
        accepted = listed if isinstance(listed, list) else [listed]
        if not (_loose(value[key]) in map(_loose, accepted) if key in value else "" in accepted):
            return False
    return True


def _loose(value: Any) -> Any:
    return value.translate(_IGNORED_IN_STRINGS).lower() if isinstance(value, str) else value


def _shown(value: Any) -> str:
    return excerpt(repr(value), 80)
