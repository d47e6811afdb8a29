"""Picking the value out of a sentence such as "So she earns $54 in 3 weeks"."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from bench_plugin_math._notation import CURRENCY, FUNCTIONS, unify_characters
from bench_plugin_math._numbers import SCALE_WORD, writes_decimal_comma

# A dollar sign opens maths only if its partner hugs the content and no digit follows: not "$5 or $6".
MATHS = (
    r"\$\$(?s:.{1,600}?)\$\$|\\\[(?s:.{1,600}?)\\\]|\\\(.{1,600}?\\\)"
    r"|(?<!\\)\$(?![0-9][0-9,.]* [A-Za-z]{2})(?:[^$\n\\]|\\.){1,300}\$(?![0-9])"
)
_DIGITS = r"(?:[0-9]+(?:[.,][0-9]+|[{gaps}][0-9]{{3}}(?![0-9]))*|(?<![\w.])\.[0-9]+)"
_ATOM = (
    r"(?:\\[dt]?frac\{{(?:[^{{}}]|\{{[^{{}}]*\}}){{1,60}}\}}\{{(?:[^{{}}]|\{{[^{{}}]*\}}){{1,60}}\}}"
    r"|(?:√|\\?sqrt)(?:[0-9]+|[({{][^(){{}}]{{1,40}}[)}}])|π|\\pi\b|[½⅓⅔¼¾]|{digits})"
)
_VALUE = (
    r"(?P<maths>{maths})|(?<![A-Za-z0-9_^])(?:(?<![A-Za-z0-9)%-])-(?:\\?[{currency}])?)?"
    r"(?:[0-9]+ (?=[0-9]+/[0-9]))?{atom}"
    r"(?:(?:/|:(?=[0-9])|\^-?|e[-+]?| ?(?:×|x|\*|\\times) ?(?=10(?:\^|[⁻⁰¹²³⁴-⁹]))| ?(?=[√π]|\\(?:sqrt|pi)))?{atom}"
    r"|\^\{{-?[0-9]+\}}|[⁻⁰¹²³⁴-⁹]+| ?[百千万萬億亿]+| (?:{scale})\b| ?pi\b){{0,12}}(?: ?\\?%)?"
)
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|after|for|over|per|every|each|within|during|across|among|between|from|on|out of|all"
    r"|end of|(?:on|by) (?:day|week|month|year)|en|pour|après|nach|für|за|через|после)"
    rf"(?: (?:the|those|these|all|a|her|his|their|first|next|last))* [{CURRENCY}]?\Z",
    re.IGNORECASE,
)
_ORDINAL_OR_ADJECTIVE = re.compile(r"(?:st|nd|rd|th)\b|-[a-z]")
_ALTERNATIVE = re.compile(
    rf"(?: [a-z]+)?,? (?:or|and)(?: maybe| possibly| perhaps)? [{CURRENCY}]?|, "
)
_WORD = re.compile(
    rf"(?<![\\A-Za-z])(?!{FUNCTIONS}\b|or\b|and\b)[A-Za-z]{{2,}}|[^\x00-\u03ff\u2000-\u22ff]"
)


class Value(NamedTuple):
    text: str
    start: int
    end: int


class Prose:
    """Reads the sentences of a reply to one question."""

    def __init__(self, question: str, language: str) -> None:
        self._question = question
        self._pattern = _PATTERNS[writes_decimal_comma(language)]

    def values(self, text: str) -> list[Value]:
        """Return the numbers and the formulas."""
        return [Value(m[0], m.start(), m.end()) for m in self._pattern.finditer(text)]

    def value_in(self, sentence: str, *, announced: bool) -> str | None:
        """Return what a sentence gives as the result.

        After "the answer is" a value that comes at once is the result. Otherwise it is the last
        that is not an operand, an aside, a circumstance or one of the question's own figures.
        """
        if _is_formula(sentence):
            return sentence
        values = self.values(sentence)
        if not values:
            return None
        values = _narrowed(values, lambda v: not _is_aside(sentence, v))
        values = _narrowed(values, lambda v: not _is_operand(sentence, v))
        if announced and not _WORD.search(sentence, 0, values[0].start):
            return _with_alternatives(sentence, values[0], self.values(sentence))
        for test in (
            lambda v: sentence.count("**", 0, v.start) % 2 == 1,
            lambda v: not re.fullmatch(r"(?:\$|\\\() ?\\?[A-Za-z_]+ ?(?:\$|\\\))", v.text),
            lambda v: not _ORDINAL_OR_ADJECTIVE.match(sentence, v.end),
            lambda v: not _CIRCUMSTANCE.search(sentence[max(v.start - 40, 0) : v.start]),
        ):
            values = _narrowed(values, test)
        if len(values) > 1:
            given = {_figure(v) for v in self.values(unify_characters(self._question[-4000:]))}
            values = _narrowed(values, lambda v: _figure(v) not in given)
        if len(values) > 1 and _ALTERNATIVE.fullmatch(sentence, values[-2].end, values[-1].start):
            return _with_alternatives(sentence, values[-2], values)
        return values[-1].text


def _compiled(gaps: str) -> re.Pattern[str]:
    atom = _ATOM.format(digits=_DIGITS.format(gaps=gaps))
    return re.compile(_VALUE.format(maths=MATHS, atom=atom, currency=CURRENCY, scale=SCALE_WORD))


_PATTERNS = {False: _compiled("\u202f"), True: _compiled("\u202f '")}


def _narrowed(values: list[Value], test: Callable[[Value], object]) -> list[Value]:
    return ([v for v in values if test(v)] or values) if len(values) > 1 else values


def _figure(value: Value) -> str:
    return re.sub(r"[^0-9./]", "", value.text)


def _is_formula(sentence: str) -> bool:
    """Whether it is all notation, as `x^2 + 1` or `(2, 9)` are, and not `18 (that is, 9 * 2)`."""
    if re.search(r"[0-9$%*] \(|\$.*\$.*\$", sentence):
        return False
    notation = re.sub(r"\\(?:text|mbox|mathrm|begin|end)\w{0,6}\{[^{}]*\}", "", sentence)
    return not _WORD.search(notation) and bool(re.search(r"[0-9\\π∞]|[a-z] ?[-+^=]", sentence))


def _is_aside(sentence: str, value: Value) -> bool:
    before = re.sub(r"\\[()]", "", sentence[: value.start])
    return before.count("(") > before.count(")") or bool(
        re.search(r"[^ ],? (?:because|since|which is|not) ", before[-80:])
    )


def _is_operand(sentence: str, value: Value) -> bool:
    """Whether it stands to the left of an equals sign, with only arithmetic in between."""
    ahead, equals, _ = sentence[value.end : value.end + 80].partition("=")
    return bool(equals) and not re.search(r"[,;] |\b(?:so|and|because|since)\b", ahead)


def _with_alternatives(sentence: str, first: Value, values: list[Value]) -> str:
    """Keep "2 or 3" together: it may be a set of roots, and as a guess it must not pass for 2."""
    taken = [first]
    for value in values:
        joint = value.start >= taken[-1].end and _ALTERNATIVE.fullmatch(
            sentence, taken[-1].end, value.start
        )
        # "120 minutes, or 2 hours" says one thing twice.
        if joint and not re.match(r" (?!or |and )[a-z]|, or", joint[0]):
            taken.append(value)
    return ", ".join(value.text for value in taken)
