"""Changing a YAML text only where its data changed.

A load and dump with ruamel.yaml would refold and reindent the rest, and would hand the comment
above a removed case to its neighbour. Here the parser's positions guide edits to the text itself.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from attrs import Factory, define
from ruamel.yaml import events

from bench import BenchError
from bench_plugin_suite._yaml_reader import parse_events
from bench_plugin_suite._yaml_writer import block, can_be_plain, inline

Edit = tuple[int, int, str]
"""The start and end of what to replace, and what with."""


def edited(text: str, wanted: dict[str, Any], read: Callable[[str], dict[str, Any]]) -> str | None:
    """Return the text, edited so that `read` gives what is wanted, or `None` if that failed."""
    if read(text) == wanted:
        return text
    text += "" if text.endswith("\n") else "\n"
    for cautious in (False, True):
        try:
            draft = _without_aliases(text) if cautious else text
            # Editing an anchored value changes its aliases too, which the next pass undoes.
            for _ in range(4):
                editor = _Editor(draft, cautious)
                draft = _apply(draft, editor.within(_outline(draft), read(draft), wanted) or [])
                if read(draft) == wanted:
                    return draft
        except BenchError:
            continue
    return None


@define
class _Span:
    event: Any
    start: int
    end: int
    children: list[_Span] = Factory(list)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))


def _outline(text: str) -> _Span:
    stack = [_Span(None, 0, 0)]
    for event in parse_events(text, ""):
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.CollectionEndEvent):
            span = stack.pop()
            span.end = end if span.is_flow else span.children[-1].end
        elif isinstance(event, events.NodeEvent):
            span = _Span(event, start, start + len(text[start:end].rstrip()))
            siblings = stack[-1].children
            if start == end and siblings:
                # A missing value stands just after its key's colon.
                span.start = span.end = text.find(":", siblings[-1].end) + 1
            siblings.append(span)
            if isinstance(event, events.CollectionStartEvent):
                stack.append(span)
    return stack[0].children[0]


def _apply(text: str, edits: Sequence[Edit], start: int = 0, end: int | None = None) -> str:
    pieces = []
    for low, high, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[start:low], replacement]
        start = max(start, high)
    return "".join([*pieces, text[start:end]])


def _without_aliases(text: str) -> str:
    """Write each alias out in full, so that the value with its anchor can be removed."""
    anchors: dict[str, str] = {}
    edits: list[Edit] = []

    def flow(span: _Span) -> str:
        event = span.event
        if isinstance(event, events.AliasEvent):
            edits.append((span.start, span.end, anchors[event.anchor]))
            return anchors[event.anchor]
        parts = [flow(child) for child in span.children]
        if isinstance(event, events.ScalarEvent):
            bare = not event.style and re.fullmatch(r"[\w.+~<-]*", event.value)
            written = (event.value or "~") if bare else inline(event.value)
        elif isinstance(event, events.SequenceStartEvent):
            written = f"[{', '.join(parts)}]"
        else:
            written = f"{{{', '.join(map(': '.join, zip(parts[::2], parts[1::2], strict=True)))}}}"
        anchors[event.anchor] = written
        return written

    flow(_outline(text))
    return _apply(text, edits)


def _brief(value: Any) -> str:
    """Write a value on one line, without quotes where it needs none even between brackets."""
    plain = isinstance(value, str) and can_be_plain(value) and not re.search(r"[][{},:?]", value)
    return str(value) if plain else inline(value)


def _identity(item: Any) -> str:
    return inline(item["id"] if isinstance(item, dict) and "id" in item else item)


@define
class _Editor:
    text: str
    cautious: bool
    """Whether to write new values on one line, where they cannot swallow what follows."""

    def within(self, span: _Span, old: Any, new: Any) -> list[Edit] | None:
        """Return edits that keep this value's style, or `None` if it must be written afresh."""
        event = span.event
        if old == new:
            return []
        if span.is_flow:
            return self._flow(span, old, new)
        if isinstance(event, events.MappingStartEvent) and isinstance(new, dict) and new:
            return list(self._entries(span, old or {}, new))
        if isinstance(event, events.SequenceStartEvent) and isinstance(new, list) and new:
            return self._items(span, old, new)
        if isinstance(event, events.ScalarEvent) and isinstance(new, str) and new.isprintable():
            if event.style == "'":
                return [(span.start, span.end, "'" + new.replace("'", "''") + "'")]
            if event.style == '"':
                return [(span.start, span.end, inline(new))]
        return None

    def _flow(self, span: _Span, old: Any, new: Any) -> list[Edit] | None:
        """Edit `[a, b]` or `{a: b}` in place, or join its parts anew if some come or go."""
        children = span.children
        if isinstance(new, list) and isinstance(old, list) and len(old) == len(children):
            parts = [(child.start, child) for child in children]
            places, before, after = _matches(old, new), old, new
            fresh = [inline(item) for item in new]
        elif isinstance(new, dict) and isinstance(old, dict):
            parts = [(k.start, v) for k, v in zip(children[::2], children[1::2], strict=True)]
            names = [getattr(key.event, "value", "") for key in children[::2]]
            order = [name for name in dict.fromkeys([*names, *new]) if name in new]
            places = [names.index(name) if name in names else None for name in order]
            before, after = [old.get(name) for name in names], [new[name] for name in order]
            fresh = [f"{_brief(name)}: {inline(new[name])}" for name in order]
        else:
            return None
        edits = {
            at: self._item(parts[at][1], before[at], item)
            for at, item in zip(places, after, strict=True)
            if at is not None
        }
        if places == list(range(len(parts))):
            return [edit for found in edits.values() for edit in found]
        pieces = (
            text if at is None else _apply(self.text, edits[at], parts[at][0], parts[at][1].end)
            for at, text in zip(places, fresh, strict=True)
        )
        opener, closer = "[]" if isinstance(new, list) else "{}"
        return [(span.start, span.end, opener + ", ".join(pieces) + closer)]

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _next_line(self, position: int) -> int:
        return self.text.index("\n", position) + 1

    def _entries(self, span: _Span, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Edit]:
        keys, values = span.children[::2], span.children[1::2]
        names = [getattr(key.event, "value", None) for key in keys]
        margin = " " * (keys[0].start - self._line_start(keys[0].start))
        for at, (name, key, value) in enumerate(zip(names, keys, values, strict=True)):
            if name in new:
                edits = self.within(value, old.get(name), new[name])
                if edits is None:
                    first, _, rest = self._entry(name, new[name], margin).lstrip().partition("\n")
                    after = self._next_line(value.end)
                    edits = [(key.start, value.end, first), (after, after, rest)]
                yield from edits
            elif name in old:
                start = self._line_start(key.start)
                if self.text[start : key.start].strip() and keys[at + 1 :]:
                    # It shares its line with a list's dash.
                    yield key.start, keys[at + 1].start, ""
                else:
                    yield start, self._next_line(value.end), ""
        end = self._next_line(span.end)
        for name in {**new, **old}:
            # A key that is in the data but not in the text came from a `<<` merge.
            if name not in names and (old.get(name), name in old) != (new.get(name), name in new):
                yield end, end, self._entry(name, new.get(name), margin)

    def _entry(self, name: str, value: Any, margin: str) -> str:
        if self.cautious:
            return f"{margin}{_brief(name)}: {inline(value)}\n"
        return textwrap.indent(block({name: value}, indent_lists=True), margin, "\n".__ne__)

    def _items(self, span: _Span, old: Any, new: list[Any]) -> list[Edit] | None:
        if not isinstance(old, list) or len(old) != len(span.children):
            return None
        opening = self.text[self._line_start(span.start) : span.children[0].start]
        dash = re.search(r"^(?: *#.*\n)*( *)-\s", opening + " ", re.MULTILINE)
        if not dash:
            return None
        # Each item owns the comments above it, and moves or goes with them.
        start = self._line_start(span.start) + dash.start()
        while self.text[self._line_start(start - 1) : start].lstrip(" ").startswith("#"):
            start = self._line_start(start - 1)
        bounds = [start, *(self._next_line(child.end) for child in span.children)]
        pieces = []
        for item, at in zip(new, _matches(old, new), strict=True):
            if at is None:
                written = f"- {inline(item)}\n" if self.cautious else block([item])
                pieces.append(textwrap.indent(written, dash[1], "\n".__ne__))
            else:
                edits = self._item(span.children[at], old[at], item)
                pieces.append(_apply(self.text, edits, bounds[at], bounds[at + 1]))
        return [(start, bounds[-1], "".join(pieces))]

    def _item(self, span: _Span, old: Any, new: Any) -> list[Edit]:
        edits = self.within(span, old, new)
        gap = " " if span.start == span.end else ""
        return [(span.start, span.end, gap + _brief(new))] if edits is None else edits


def _matches(old: list[Any], new: list[Any]) -> list[int | None]:
    """Find each new item's place among the old: by id or value, or else where one was edited."""
    places: dict[str, list[int]] = {}
    for at, item in enumerate(old):
        places.setdefault(_identity(item), []).append(at)
    found = [same.pop(0) if (same := places.get(_identity(item))) else None for item in new]
    left = {at for same in places.values() for at in same}
    return [
        at if match is None and at in left and _is_edit_of(old[at], item) else match
        for at, (match, item) in enumerate(zip(found, new, strict=True))
    ]


def _is_edit_of(old: Any, new: Any) -> bool:
    both_cases = isinstance(old, dict) and isinstance(new, dict)
    return not both_cases or old.get("prompt") == new.get("prompt")
