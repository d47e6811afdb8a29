"""YAML that is pleasant to edit, and that readers of YAML 1.1 and 1.2 take the same way."""

from __future__ import annotations

import io
import json
import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from bench_plugin_files.jsontext import dumps

_KEYWORD = re.compile(r"y|n|yes|no|on|off|true|false|null", re.IGNORECASE)


def can_be_plain(text: str) -> bool:
    return (
        text[:1].isalpha()
        and text.isprintable()
        and not _KEYWORD.fullmatch(text)
        and not re.search(r": | #|[ :]$", text)
    )


def _style(text: str) -> str | None:
    if can_be_plain(text):
        return None
    is_block = "\n" in text and not text[0].isspace() and not text.endswith("\n\n")
    return "|" if is_block and re.sub("[\n\t]", "", text).isprintable() else '"'


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=_style(text))

    def represent_nothing(self, _: None) -> Any:
        # In a list, a bare `null` is read as the word.
        return self.represent_scalar("tag:yaml.org,2002:null", "~")


_Representer.add_representer(str, _Representer.represent_text)
_Representer.add_representer(type(None), _Representer.represent_nothing)


def block(value: Any, *, indent_lists: bool = False) -> str:
    """Return JSON data as block-style YAML."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.default_flow_style = False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = sys.maxsize
    if indent_lists:
        yaml.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    yaml.dump(json.loads(dumps(value)), stream)
    return stream.getvalue()


def inline(value: Any) -> str:
    """Return JSON data as YAML on one line."""
    text = dumps(value)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
