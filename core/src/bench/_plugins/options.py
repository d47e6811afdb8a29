"""Strict conversion of options into attrs classes."""

from __future__ import annotations

import functools
import json
import math
import typing
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from bench._errors import BenchError, Problem, did_you_mean

if TYPE_CHECKING:
    import cattrs

T = TypeVar("T")

_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def _exactly(value: Any, wanted: type) -> Any:
    if wanted is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if wanted is float or not isinstance(value, wanted) or (wanted is int and type(value) is bool):
        raise TypeError(wanted)
    return wanted(value)


@functools.cache
def _converter() -> cattrs.Converter:
    # cattrs' defaults would turn "false" into True, 2.9 into 2 and "abc" into three items.
    import cattrs

    converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)
    for scalar in _WANTED:
        converter.register_structure_hook(scalar, _exactly)

    def structure_items(value: Any, wanted: Any) -> Any:
        items = value if isinstance(value, (list, tuple)) else [value]
        item_type = typing.get_args(wanted)[0]
        return typing.get_origin(wanted)(converter.structure(item, item_type) for item in items)

    converter.register_structure_hook_func(_is_list, structure_items)
    return converter


def _is_list(wanted: Any) -> bool:
    origin = typing.get_origin(wanted)
    return origin is list or (origin is tuple and typing.get_args(wanted)[1:] == (...,))


def _describe(wanted: Any) -> str:
    arguments = [item for item in typing.get_args(wanted) if item is not type(None)]
    origin = typing.get_origin(wanted)
    if origin is typing.Literal:
        return "one of " + ", ".join(map(str, arguments))
    if _is_list(wanted):
        return f"a list, each item {_describe(arguments[0])}"
    if isinstance(origin, type) and issubclass(origin, Mapping):
        return "an object"
    return " or ".join(map(_describe, arguments)) or _WANTED.get(wanted, "another kind of value")


def convert(value: Any, wanted: Any) -> Any:
    """Return the value as that type, or raise `ValueError` saying what was expected.

    Text is also tried as JSON, which is how flags give numbers, booleans and lists.
    """
    readings = [value]
    if isinstance(value, str):
        try:
            decoded = json.loads(value)
        except ValueError:
            pass
        else:
            readings.insert(0 if isinstance(decoded, list) and _is_list(wanted) else 1, decoded)
    for reading in readings:
        try:
            return _converter().structure(reading, wanted)
        except Exception:  # noqa: S112 - cattrs raises many kinds; all mean "not this reading"
            continue
    raise ValueError(f"expected {_describe(wanted)}, got {value!r}")


def _fields(component: object) -> dict[str, attrs.Attribute[Any]]:
    cls = component if isinstance(component, type) else type(component)
    if not attrs.has(cls):
        return {}
    return {f.name: f for f in attrs.fields(cls) if f.init and not f.name.startswith("_")}


def option_names(component: object) -> list[str]:
    return list(_fields(component))


def options_of(component: object, *, decisive: bool = False) -> dict[str, Any]:
    """Return a component's options as JSON data, leaving out those that hold live objects.

    `decisive` also leaves out those declared with `eq=False`, which do not bear on results.
    """
    options = {}
    for name, field in _fields(component).items():
        if decisive and not field.eq:
            continue
        try:
            options[name] = json.loads(json.dumps(getattr(component, name), default=_as_data))
        except TypeError:
            continue
    return options


def _as_data(value: object) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if attrs.has(type(value)):
        return attrs.asdict(value)  # type: ignore[arg-type]
    raise TypeError


def configure(component: type[T] | T, options: Mapping[str, Any], *, what: str) -> T:
    """Build a component with these options. All that is wrong with them is reported together."""
    fields = _fields(component)
    cls = component if isinstance(component, type) else type(component)
    values, problems = {}, []
    for key, value in options.items():
        name = key.replace("-", "_")
        if name not in fields:
            known = f"Its options: {', '.join(fields)}." if fields else "It takes no options."
            remedy = did_you_mean(name, fields) + known
            problems.append(Problem(f"{what} has no option {key!r}.", remedy=remedy))
            continue
        try:
            values[name] = convert_field(cls, name, value)
        except ValueError as error:
            problems.append(Problem(f"{what}, option {key!r}: {error}."))
    if isinstance(component, type):
        given = {key.replace("-", "_") for key in options}
        problems += [
            Problem(f"{what} needs the option {name!r}.")
            for name, field in fields.items()
            if field.default is attrs.NOTHING and name not in given
        ]
    if problems:
        raise BenchError.of(problems)
    try:
        if isinstance(component, type):
            return typing.cast("T", component(**values))
        return attrs.evolve(component, **values) if values else component  # type: ignore[misc]
    except (TypeError, ValueError) as error:
        raise BenchError(f"{what}: {error.args[0]}") from error


_hints = functools.cache(typing.get_type_hints)


def convert_field(cls: type, name: str, value: Any) -> Any:
    """Convert a value for one field of an attrs class, as `convert` does."""
    wanted = _hints(cls).get(name, Any)
    # Most runs give values that are already right, and need not pay for cattrs' import.
    if type(value) in (str, int, bool) and wanted in (type(value), type(value) | None):
        return value
    if wanted == tuple[str, ...] and type(value) is tuple and all(type(v) is str for v in value):
        return value
    return convert(value, wanted)
