"""Every setting of a run, under the name that Python calls and config files use."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from bench._contract.samples import EMPTY, Params
from bench._errors import BenchError, Problem, did_you_mean
from bench._plugins.options import convert_field


@attrs.frozen(kw_only=True)
class Settings:
    """Described in docs/cli.md, beside the flags."""

    task_type: str | None = None
    field_map: Mapping[str, tuple[str, ...]] = EMPTY
    where: Mapping[str, tuple[str, ...]] = EMPTY
    slices: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    format: str | None = None
    split: str | None = None
    shots: int | None = None
    method: Literal["generate", "loglikelihood"] = "generate"
    source_options: Mapping[str, Any] = EMPTY

    system_prompt: str | None = None
    prompt_template: str | None = None
    input_serializer: str = "auto"
    max_input_tokens: int | None = None

    model: tuple[str, ...] = ()
    name: tuple[str, ...] = ()
    base_url: tuple[str, ...] = ()
    api_key_env: tuple[str, ...] = ()
    backend_options: Mapping[str, Any] = EMPTY
    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    stop: tuple[str, ...] = ()
    extra_body: Mapping[str, Any] = EMPTY
    price: tuple[str, ...] = ()

    scorers: tuple[str, ...] = ()
    scorer_options: Mapping[str, Any] = EMPTY
    extract: str | None = None
    judge: str | None = None
    judge_url: str | None = None
    judge_api_key_env: str | None = None
    judge_price: str | None = None
    unsafe_code: bool = False

    concurrency: int | None = None
    timeout: float | None = None
    wait: float = 0.0
    repeats: int = 1
    rpm: float | None = None
    tpm: float | None = None
    max_cost: float | None = None
    resume: str | None = None
    fresh: bool = False
    cache: bool = False
    store: str | None = None
    executor: str = "local"
    executor_options: Mapping[str, Any] = EMPTY

    baseline: str | None = None
    until_decided: bool = False
    metric: str | None = None
    min_score: float | None = None
    fail_on_regression: bool = False
    max_drop: float | None = None
    max_errors: int = 0

    per_file: Mapping[str, Mapping[str, Any]] = EMPTY

    def for_file(self, name: str) -> Settings:
        """Return the settings of the file of that name. `None` among its own undoes a setting."""
        own = self.per_file.get(name, EMPTY)
        checked, defaults = checked_settings(own), Settings()
        undone = {key: getattr(defaults, key) for key in own if key not in checked}
        return attrs.evolve(self, **checked, **undone)

    def params_over(self, own: Params) -> Params:
        """Return a sample's own parameters with those set here in their place."""
        return Params(
            temperature=own.temperature if self.temperature is None else self.temperature,
            max_tokens=own.max_tokens if self.max_tokens is None else self.max_tokens,
            top_p=own.top_p if self.top_p is None else self.top_p,
            stop=self.stop or own.stop,
        )

    @property
    def store_folder(self) -> Path:
        return Path(self.store or os.environ.get("BENCH_STORE") or ".bench").expanduser()


SETTING_NAMES = tuple(attrs.fields_dict(Settings))

_RANGES: dict[str, tuple[Callable[[float], bool], str]] = {
    **dict.fromkeys(
        [
            "limit",
            "max_input_tokens",
            "max_tokens",
            "concurrency",
            "timeout",
            "repeats",
            "rpm",
            "tpm",
            "max_cost",
        ],
        (lambda value: value > 0, "above 0"),
    ),
    **dict.fromkeys(
        ["shots", "temperature", "wait", "max_drop", "max_errors"],
        (lambda value: value >= 0, "0 or more"),
    ),
    "top_p": (lambda value: 0 <= value <= 1, "from 0 to 1"),
}


def parse_price(text: str) -> tuple[float, float]:
    """Read `IN,OUT`: the prices of a million input tokens and of a million output tokens."""
    try:
        input_price, output_price = map(float, text.split(","))
    except ValueError:
        input_price = output_price = -1
    if not (0 <= input_price < float("inf") and 0 <= output_price < float("inf")):
        raise ValueError(f"expected two prices per million tokens, such as 0.15,0.6, got {text!r}")
    return input_price, output_price


def _checked(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if name in ("price", "judge_price") and isinstance(value, (list, tuple)) and value:
        value = value if isinstance(value[0], str) else ",".join(map(str, value))
    value = convert_field(Settings, name, value)
    if name in _RANGES and value is not None and not _RANGES[name][0](value):
        raise ValueError(f"expected a number {_RANGES[name][1]}, got {value!r}")
    for price in {"price": value, "judge_price": [value]}.get(name, ()):
        parse_price(price)
    return value


def checked_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values as their settings' types, leaving out those that are `None`.

    Raises `BenchError` with a problem for each bad one, whose `where` is the setting's name.
    """
    checked, problems = {}, []
    for name, value in values.items():
        if name not in SETTING_NAMES:
            remedy = did_you_mean(name, SETTING_NAMES).strip()
            problems.append(Problem("there is no such setting.", name, remedy))
        elif value is not None:
            try:
                checked[name] = _checked(name, value)
            except ValueError as error:
                problems.append(Problem(f"{error}.", name))
    if problems:
        raise BenchError.of(problems)
    return checked


def make_settings(values: Mapping[str, Any], *, config: Mapping[str, Any] = EMPTY) -> Settings:
    """Check the values, and lay them over those of a config file, its `per_file` ones too."""
    given, below = checked_settings(values), checked_settings(config)

    def over(lower: Mapping[str, Any], inherited: Mapping[str, Any] = EMPTY) -> dict[str, Any]:
        lower = {**{name: inherited[name] for name in inherited.keys() & given.keys()}, **lower}
        merged = {**lower, **given}
        for name in lower.keys() & given.keys():
            if isinstance(given[name], Mapping):
                merged[name] = {**(lower[name] or {}), **given[name]}
        return merged

    if given.get("model", below.get("model")) != below.get("model", given.get("model")):
        # These describe the config's model. Kept, they could send its key to another's server.
        backends = {model.partition(":")[0] for model in given["model"] + below["model"]}
        for name in ("base_url", "api_key_env", "name", "price", "backend_options"):
            if name in ("name", "price") or len(backends) > 1:
                below.pop(name, None)
    if given.get("judge", below.get("judge")) != below.get("judge", given.get("judge")):
        below.pop("judge_price", None)
    merged = over(below)
    if "per_file" in below:
        merged["per_file"] = {name: over(own, below) for name, own in below["per_file"].items()}
    return Settings(**merged)
