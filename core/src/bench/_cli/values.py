"""From parsed flags to settings. A few flags are shorthands, spelt out here."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench._errors import BenchError
from bench._plugins.registry import plugins

_FOR_THE_COMMAND = ("output", "save", "dry_run", "config", "plugins")


def load_plugins(flags: Mapping[str, Any]) -> None:
    """Load the plugins that `--plugin` names."""
    for target in flags.get("plugins") or ():
        plugins().load(target)


def setting_values(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that were given. This also loads the plugins that were named."""
    load_plugins(flags)
    values = {
        name: value
        for name, value in flags.items()
        if name not in _FOR_THE_COMMAND
        and value is not None
        and value is not False
        and value not in ((), {})
    }
    if file := values.pop("system_prompt_file", None):
        _refuse_both(values, "system_prompt", "--system-prompt-file")
        values["system_prompt"] = _text_of(file)
    if model := values.pop("judge_model", None):
        _refuse_both(values, "judge", "--judge-model")
        values["judge"] = f"openai:{model}"
    if sheet := values.pop("sheet", None):
        values["source_options"] = {**values.get("source_options", {}), "sheet": sheet}
    if address := values.pop("ray_address", None):
        values["executor_options"] = {**values.get("executor_options", {}), "address": address}
        values.setdefault("executor", "ray")
    if values.get("fresh"):
        _refuse_both(values, "resume", "--fresh")
    return values


def _refuse_both(values: Mapping[str, Any], name: str, other: str) -> None:
    if name in values:
        raise BenchError(f"--{name.replace('_', '-')} and {other} cannot both be given.")


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").strip("\n")
