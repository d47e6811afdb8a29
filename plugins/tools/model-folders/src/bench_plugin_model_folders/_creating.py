"""`bench model create`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from bench import BenchError
from bench.plugin import atomic_write
from bench_plugin_model_folders._folder import BENCHMARKS, config_in
from bench_plugin_model_folders._schema import AUTO, checked_value
from bench_plugin_suite.yamltext import block

_NAME = re.compile(r"\w[\w.+@-]{0,99}/\w[\w.+@-]{0,99}")
_CONFIG = """\
# This model's settings, for `bench evaluate`. Flags win over them.
{id}

# How replies are scored: classify, qa, tool_calling and so on, or auto to infer it for each file.
# After changing it, run `bench remap`.
{task_type}

# The backend, a colon, and the model's name there: openai:, ollama:, anthropic:, hf: or python:.
{model}
# The server, if it is not the backend's own.
{base_url}
# The name of the environment variable that holds the key, never the key itself.
# Left blank, it is the backend's own, such as OPENAI_API_KEY.
{api_key_env}

# Run settings. Those of `bench run` all work here, with _ in place of -.
# temperature: 0
# max_tokens: 512
# concurrency: 8
# timeout: 120
# min_score: 0.8
"""


def _as_seen_from(folder: Path, model: str) -> str:
    """A path was typed from here, and is read from the config."""
    backend, _, name = model.partition(":")
    target = name.partition(":")[0]
    is_here = backend in ("hf", "python") and target and Path(target).exists()
    if not is_here or Path(target).is_absolute() or Path(target) == folder:
        return model
    return f"{backend}:{'../' * len(folder.parts)}{name.removeprefix('./')}"


def create_folder(name: str, given: Mapping[str, str | None]) -> str:
    """Write the folder, and return what to tell the user."""
    name = name.removesuffix("/")
    folder = Path(name)
    if not _NAME.fullmatch(name) or not folder.resolve().is_relative_to(Path.cwd().resolve()):
        raise BenchError(
            f"{name!r} cannot name a model folder inside this one.",
            remedy="Write ORG/NAME, such as my-org/my-model, with letters, digits and . _ + @ -",
        )
    values = {key: value for key, value in given.items() if value}
    for key, value in values.items():
        checked_value(key, value)
    if re.search(r"//[^/]*@|[?&][^=]*(key|token|secret)", values.get("base_url", ""), re.I):
        remedy = "Leave them out, and name the key's variable with --api-key-env."
        raise BenchError("the URL holds credentials, which would be committed.", remedy=remedy)
    config = config_in(folder)
    if config.exists() or config.is_symlink():
        raise BenchError(
            "is there already, and was left as it is.",
            where=str(config),
            remedy="Edit it, or choose another name.",
        )
    if "model" in values:
        values["model"] = _as_seen_from(folder, values["model"])
    elif "base_url" in values:
        values["model"] = f"openai:{name}"
    values = {"id": name, "task_type": AUTO, **values}
    lines = {
        key: block({key: values[key]}).rstrip() if key in values else f"{key}:"
        for key in ("id", "task_type", "model", "base_url", "api_key_env")
    }
    if not (keeper := folder / BENCHMARKS / ".gitkeep").exists():
        # git keeps no empty folder.
        with atomic_write(keeper):
            pass
    with atomic_write(config) as stream:
        stream.write(_CONFIG.format(**lines).encode())
    unnamed = "" if "model" in values else f"\nName the model in {config}."
    return (
        f"Created {config} and {folder / BENCHMARKS}/.{unnamed}\n"
        f"Put your test cases in {folder / BENCHMARKS}/, then run: bench init {shlex.quote(name)}"
    )
