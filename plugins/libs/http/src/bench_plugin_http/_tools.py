"""Tools as the providers want them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from bench.plugin import Request

_LONGEST_NAME = 64
_UNSAFE = r"[^A-Za-z0-9_-]"


class ToolNames:
    """Maps a request's tool names to ones that providers accept (`a.b` to `a_b`), and back."""

    def __init__(self, request: Request) -> None:
        names = dict.fromkeys(_names_in(request))
        self._aliases: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        for name in names:
            alias = stem = re.sub(_UNSAFE, "_", name)[:_LONGEST_NAME]
            if alias == name:
                continue
            number = 1
            while alias in names or alias in self._originals:
                number += 1
                alias = f"{stem[: _LONGEST_NAME - 1 - len(str(number))]}_{number}"
            self._aliases[name], self._originals[alias] = alias, name

    def out(self, name: str) -> str:
        return self._aliases.get(name, name)

    def back(self, alias: str) -> str:
        return self._originals.get(alias, alias)

    def back_in_text(self, text: str) -> str:
        """Restore the names in calls that the model wrote as JSON text."""
        if not self._originals:
            return text
        return re.sub(
            r'("name"\s*:\s*)"([\w-]+)"',
            lambda found: found[1] + json.dumps(self.back(found[2]), ensure_ascii=False),
            text,
        )


def _names_in(request: Request) -> Iterator[str]:
    for tool in request.tools:
        yield tool["name"]
    for message in request.messages:
        for call in message.get("tool_calls") or ():
            yield call.get("function", call).get("name", "")


def parsed_arguments(arguments: Any) -> Any:
    """Return a call's arguments as an object, or as they came if they are not valid JSON."""
    if not isinstance(arguments, str):
        return {} if arguments is None else arguments
    try:
        return json.loads(arguments) if arguments.strip() else {}
    except (ValueError, RecursionError):
        return arguments
