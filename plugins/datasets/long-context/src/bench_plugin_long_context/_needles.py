"""NoLiMa's samples: each question of each needle, in each book, at each depth."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product

from numpy.random import RandomState

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Record
from bench_plugin_long_context._haystacks import Book

_AUTHORS_SEED = 42
_CLEARANCE = 0.2
"""The share of the haystack that parts a distractor from the needle and from either end."""


def _filled(text: str, arguments: Sequence[str], name: str) -> str:
    return re.sub(
        r"\{(\d+|CHAR)\}", lambda m: name if m[1] == "CHAR" else arguments[int(m[1]) - 1], text
    )


def _distractor_depth(depth: float, draws: RandomState) -> float:
    room_before = max(0.0, depth - 2 * _CLEARANCE)
    drawn = draws.uniform(0, room_before + max(0.0, 1 - depth - 2 * _CLEARANCE))
    return _CLEARANCE + (drawn if drawn <= room_before else depth + drawn - room_before)


def needle_samples(
    entry: Record, book: Book, book_index: int, *, length: int, depths: int, seed: int
) -> Iterator[Sample]:
    template = entry["task_template"].format(haystack="{{context}}", question="{{question}}")
    system = (
        [{"role": "system", "content": entry["system_prompt"]}] if entry["system_prompt"] else []
    )
    names_someone = "{CHAR}" in entry["needle"]
    for (kind, question), (test_id, test) in product(
        entry["questions"].items(), entry["tests"].items()
    ):
        pair, arguments = f"{entry['id']}_{test_id}_{kind}", test["input_args"]
        distractor = entry.get("distractors", {}).get(kind)
        draws = RandomState((_AUTHORS_SEED + int(entry["id"][:4]) + book_index + seed) % 2**32)
        for step in range(depths):
            depth = step / (depths - 1) if depths > 1 else 0.5
            name = str(draws.choice(entry["character_set"])) if names_someone else ""
            decoy = None
            if distractor:
                decoy = _filled(distractor, arguments, name), _distractor_depth(depth, draws)
            context = book.haystack(length, _filled(entry["needle"], arguments, name), depth, decoy)
            yield Sample(
                id=f"{pair}/book{book_index + 1}/{100 * depth:g}%",
                input={"context": context, "question": _filled(question, arguments, name)},
                expected_output=name or test["gold_answers"],
                template=template,
                preamble=system,
                category=kind,
                group=pair,
                extra={"tokens": length, "depth": round(100 * depth, 2), "question_kind": kind},
            )
