"""A reply made ready for reading, with the lines that open with an option's label."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from bench_plugin_multiple_choice._naming import Named, Options, plain

_LABELLED_LINE = re.compile(
    r"^[ #>•✅✔✓❌✗\ufe0f-]{0,8}(?:\d{1,2}[.)] )?"
    r"(?P<label>(?:(?i:option|choice) )?[(\[]?[A-Za-z](?:[.):,\]、。]| ?[-–—(]| ?$))",
    re.MULTILINE,
)
_TURNS_TO_THE_REST = re.compile(
    r"\b(?:others?|remaining|rest|why not)\b[^\n]{0,50}\n\s{0,4}\Z", re.IGNORECASE
)
_REJECTION = re.compile(
    r"[ .:,)–—-]{0,4}(?:(?:this|that|it) )?(?:(?:is|are|was|would be|seems) (?:\w{2,12}ly |also )?"
    r"(?:not|incorrect|wrong|false|out|ruled out|unlikely|tempting)|isn't|can(?:not|'t)"
    r"|does(?: not|n't)|incorrect|wrong)\b|\)? ?(?:不|错误|❌|✗)",
    re.IGNORECASE,
)
_CALLED_WRONG = re.compile(
    r" (?:is|are|was|would be|seems)(?: \w{2,12}ly| also)?(?: (?:incorrect|wrong|out|ruled out"
    r"|unlikely|tempting)|(?: not|n't) (?:correct|right|it|the answer))\b|项?(?:不对|不正确|错误)"
)
_SECOND_LABEL = re.compile(r"[^\n.]{0,200}? \(?B[.)] ")
_SENTENCE_END = re.compile(r"[.!?] |[\n。]")


class Choice(NamedTuple):
    letter: str | None
    how: str


class Line(NamedTuple):
    start: int
    named: Named
    listed: bool
    """Whether it is one of a list that goes through the options."""


class Reply:
    def __init__(self, raw: str, options: Options) -> None:
        self.raw = raw
        self.text = plain(raw)
        self.options = options

    @cached_property
    def lines(self) -> list[Line]:
        found = [
            (line.start(), named)
            for line in _LABELLED_LINE.finditer(self.text)
            if (named := self.options.named_at(self.text, line.start("label")))
            and not named.by_text
        ]
        listed = {start for start, named in found if self._runs_on(named)}
        for (start, named), (next_start, next_named) in pairwise(found):
            between = self.text[max(named.end, next_start - 80) : next_start]
            if named.letter < next_named.letter and not _TURNS_TO_THE_REST.search(between):
                listed |= {start, next_start}
        return [Line(start, named, start in listed) for start, named in found]

    def _runs_on(self, named: Named) -> bool:
        """Whether the options are recited on one line, as in "A. red B. blue"."""
        return named.letter == "A" and bool(_SECOND_LABEL.match(self.text, named.end))

    @cached_property
    def _listed_starts(self) -> set[int]:
        return {line.start for line in self.lines if line.listed}

    def opens_list_item(self, position: int) -> bool:
        """Whether the next thing after `position` is an item of a list of options."""
        ahead = self.text[position : position + 40]
        gap = ahead[: len(ahead) - len(ahead.lstrip(" :\n"))]
        return "\n" in gap and position + gap.rindex("\n") + 1 in self._listed_starts

    def calls_wrong(self, named: Named) -> bool:
        return bool(_CALLED_WRONG.match(self.text, named.end))

    def rejects(self, named: Named) -> bool:
        """Whether any denial follows. After a stated choice that may be its justification."""
        return bool(_REJECTION.match(self.text, named.end))

    def sentence_before(self, position: int) -> str:
        return _SENTENCE_END.split(self.text[max(position - 160, 0) : position])[-1]

    def sentence_after(self, position: int) -> str:
        return _SENTENCE_END.split(self.text[position : position + 300], maxsplit=1)[0]
