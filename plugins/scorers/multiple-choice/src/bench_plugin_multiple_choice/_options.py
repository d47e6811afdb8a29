"""A sample's options, and which of them its reference means."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase as LETTERS
from typing import Any, Literal, TypeAlias

from bench.plugin import BenchError, Sample, did_you_mean

ReferenceKind: TypeAlias = Literal["auto", "letter", "text", "index0", "index1"]

_WRITTEN_LABEL = r"(?<![^\s,;])[(\[（]?([A-Za-z])(?:[)\]）．、]|[.:](?=\s))"
_LETTER_REFERENCE = r"(?is)(?:option |choice )?[(\[]?([a-z])(?:[)\].:]{1,2}(?: (.+))?)?"


def options_of(sample: Sample) -> Sequence[str]:
    """Return the options' texts: `choices`, else those written in the input, else none."""
    return sample.choices or _written_options(_question(sample.input))


def _question(value: Any) -> str:
    if isinstance(value, Mapping):
        parts = [value["content"]] if "role" in value and "content" in value else value.values()
        return "\n".join(map(_question, parts))
    if isinstance(value, (list, tuple)):
        return "\n".join(map(_question, value))
    return value if isinstance(value, str) else ""


def _written_options(text: str) -> list[str]:
    """Find the last run of labels from A. Earlier runs belong to worked examples."""
    labels = list(re.finditer(_WRITTEN_LABEL, text))
    opening_lines = [
        m
        for m in labels
        if re.search(r"\n[ \t*-]*\Z", "\n" + text[max(m.start() - 8, 0) : m.start()])
    ]
    run = max(_last_run(opening_lines), _last_run(labels), key=len)
    ends = [label.start() for label in run[1:]] + [len(text)]
    return [
        text[label.end() : end].strip().partition("\n")[0].rstrip(",; ")
        for label, end in zip(run, ends, strict=False)
    ]


def _last_run(labels: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    for label in labels:
        if label[1] in "Aa":
            run = [label]
        elif run and ord(label[1]) == ord(run[-1][1]) + 1:
            run.append(label)
            found = run
    return found


def as_letter(reference: str, options: Sequence[str]) -> str | None:
    """Read `B`, `b`, `(B)` or `B. its text`. With no options known, any letter will do."""
    found = re.fullmatch(_LETTER_REFERENCE, reference.strip())
    if not found or found[1].upper() not in LETTERS[: len(options) or None]:
        return None
    letter = found[1].upper()
    if found[2] and options and letter not in letters_with_text(found[2], options):
        return None
    return letter


def letters_with_text(text: str, options: Sequence[str]) -> list[str]:
    """Case counts only where it tells options apart, as with the genotypes `Aa` and `aa`."""
    wanted = " ".join(text.split())
    texts = dict(zip(LETTERS, (" ".join(option.split()) for option in options), strict=False))
    return [letter for letter, option in texts.items() if option == wanted] or [
        letter for letter, option in texts.items() if option.casefold() == wanted.casefold()
    ]


def could_be_index(reference: str, options: Sequence[str]) -> bool:
    return _whole_number(reference) in range(len(options) + 1 if options else len(LETTERS))


def _whole_number(reference: str) -> int:
    found = re.fullmatch(r"(\d{1,2})(?:\.0)?", reference.strip())
    return int(found[1]) if found else -1


def expected_letters(sample: Sample, options: Sequence[str], kind: ReferenceKind) -> list[str]:
    """Return the letters that count as right, or raise `BenchError` if that is not clear."""
    return sorted({x for reference in sample.references for x in _meant(reference, options, kind)})


def _meant(reference: str, options: Sequence[str], kind: ReferenceKind) -> list[str]:
    letters = LETTERS[: len(options) or None]
    if kind in ("index0", "index1"):
        first = int(kind[-1])
        if (position := _whole_number(reference) - first) in range(len(letters)):
            return [letters[position]]
        raise BenchError(
            f"expected_output {reference!r} is not an index from {first} to "
            f"{len(letters) - 1 + first}.",
            remedy=f"Mend the row, or check that reference={kind} is how the file counts.",
        )
    if kind != "text" and (letter := as_letter(reference, options)):
        return [letter]
    if kind == "auto" and could_be_index(reference, options):
        raise BenchError(
            f"expected_output {reference!r} is a bare number, which may count from 0 or from 1.",
            remedy="Give the letter, or pass --scorer-option reference=index0 (0 is A), "
            "reference=index1 (1 is A) or reference=text (it is an option's text).",
        )
    if kind != "letter" and (named := letters_with_text(reference, options)):
        return named
    if not options:
        raise BenchError(
            f"expected_output {reference!r} is not a letter, and the row has no options.",
            remedy="Add `choices`, or name their column with --map choices=COLUMN.",
        )
    raise BenchError(
        f"expected_output {reference!r} names none of the options A to {letters[-1]}.",
        remedy=f"{did_you_mean(reference, options)}Give the right option's "
        f"{'text' if kind == 'text' else 'letter'}, or a list if any of several is right.",
    )
