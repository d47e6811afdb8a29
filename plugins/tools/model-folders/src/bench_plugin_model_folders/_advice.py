"""What to tell the user about the prompts and task types that they chose."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Iterator

from bench_plugin_model_folders._folder import Folder
from bench_plugin_model_folders._planning import DEFAULT, Plan
from bench_plugin_model_folders._schema import AUTO


def command(folder: Folder, words: str) -> str:
    """Return a command about the folder that works from here."""
    inside = set(folder.root.parts) <= {".."}
    return f"bench {words}" + ("" if inside else f" {shlex.quote(str(folder.root))}")


def indented(text: str, depth: int = 1) -> str:
    return textwrap.indent(text.strip("\n"), "    " * depth)


def outdated_prompts(plan: Plan) -> Iterator[str]:
    """Tell of each prompt of the user's whose default has changed since it was recorded."""
    folder = plan.folder
    now: dict[str | None, tuple[str, str]] = {None: (plan.kind, plan.default_prompt)}
    now |= {name: (file.kind, file.default_prompt) for name, file in plan.files.items()}
    for name, (kind, default) in now.items():
        stamp = folder.benchmarks.section(name).stamp
        if not stamp or "system_prompt" not in folder.written(name):
            continue
        if kind != stamp.kind:
            cause = f"The task type changed from {stamp.kind} to {kind}"
        elif not stamp.has(DEFAULT, default):
            cause = "The default prompt changed, as it does with new labels or tools"
        else:
            continue
        flag = "--reset-prompt" if name is None else f"--reset-prompt-of {shlex.quote(name)}"
        shown = "(that of each row's task type)" if default == AUTO else default
        yield (
            f"{cause}. Your system prompt at {folder.where(name, 'system_prompt')} is kept. "
            f"The new default is:\n{indented(shown)}\n"
            f"To take it: {command(folder, f'remap {flag}')}"
        )


def unused_prompt(plan: Plan) -> Iterator[str]:
    folder = plan.folder
    own = [{*file.generated, *folder.written(name)} for name, file in plan.files.items()]
    reaches_none = not plan.unread and all("system_prompt" in keys for keys in own)
    if "system_prompt" in folder.written() and reaches_none:
        yield (
            f"{folder.where(None, 'system_prompt')}: this system prompt is for {plan.kind}, and "
            "reaches no file. Each has its own, under per_file."
        )
