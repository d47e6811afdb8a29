"""NoLiMa: finding a needle that shares no words with its question."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from attrs import evolve, frozen

from bench.plugin import BenchError, DatasetQuery, Sample, Source
from bench_plugin_hub.benchmark import Benchmark, HubDataset, Part, Record

_NEEDLE_FILES = {
    "main": "needle_set.json",
    "hard": "needle_set_hard.json",
    "choices": "needle_set_MC.json",
    "direct": "needle_set_ONLYDirect.json",
    "reasoning": "needle_set_w_CoT.json",
    "distractor": "needle_set_w_Distractor.json",
}
_BOOKS = 5
_LONGEST_IN_SHORT_BOOKS = 32_000


def _tokens(config: str) -> int:
    """Return the length that a config such as `500` or `4k` names, or 0."""
    found = re.fullmatch("([0-9]+)(k?)", config.lower())
    return int(found[1]) * (1000 if found[2] else 1) if found else 0


def _config(tokens: int) -> str:
    return str(tokens) if tokens % 1000 else f"{tokens // 1000}k"


def _entries(part: Part) -> Iterator[Record]:
    from bench_plugin_long_context._haystacks import Book, token_starts

    repository, options = part.repository, part.options
    is_long = _tokens(str(part.config)) > _LONGEST_IN_SHORT_BOOKS
    folder = "haystack/rand_shuffle_long" if is_long else "haystack/rand_shuffle"
    starts_of = token_starts(options.tokenizer)
    for index in range(options.books):
        file = f"{folder}/rand_book_{index + 1}.txt"
        book = Book(f"{repository.id}/{file}", "\n".join(repository.lines(file)), starts_of)
        for entry in repository.records(f"needlesets/{_NEEDLE_FILES[options.needles]}"):
            yield {**entry, "book": book, "book_index": index}


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    from bench_plugin_long_context._needles import needle_samples

    return needle_samples(
        row,
        row["book"],
        row["book_index"],
        length=_tokens(str(part.config)),
        depths=part.options.depths,
        seed=part.query.seed,
    )


NOLIMA = Benchmark(
    name="nolima",
    family="long-context",
    description="Finding a needle that shares no words with the question, by length and depth",
    licence="Adobe Research License (non-commercial); the books under their own terms",
    citation="Modarressi et al. (2025), NoLiMa",
    size=60_320,
    repo="amodaresi/NoLiMa",
    unconfirmed="its rows, and so its size",
    configs=("250", "500", "1k", "2k", "4k", "8k", "16k", "32k"),
    read=_entries,
    columns=("id", "system_prompt", "task_template", "needle", "questions", "tests"),
    samples=_samples,
    max_tokens=192,
    scorer="nolima",
    metric="accuracy",
    average="categories",
)


@frozen
class NoLiMaDataset(HubDataset):
    needles: Literal["main", "hard", "choices", "direct", "reasoning", "distractor"] = "main"
    lengths: tuple[int, ...] = ()
    """The haystacks' lengths in tokens, in place of the authors' eight."""
    depths: int = 26
    """How many evenly spaced depths, from the start to the end. One is the middle."""
    books: int = _BOOKS
    tokenizer: str | None = None
    """The tested model's name on the Hub, its folder or its tokenizer.json, to count tokens by."""

    def load(self, query: DatasetQuery) -> Source:
        self._check(query)
        declared, lengths = self.benchmark, self.lengths
        if query.config and (named := _tokens(query.config)):
            query, lengths = evolve(query, config=_config(named)), (named,)
        if lengths:
            declared = evolve(declared, configs=tuple(map(_config, sorted(set(lengths)))))
        if self.needles == "reasoning":
            declared = evolve(declared, max_tokens=1024, scorer_options={"last_line": True})
        if self.tokenizer is None:
            note = (
                "Lengths are estimates, at four characters a token. For the model's own tokens, "
                "add --source-option tokenizer=NAME."
            )
            declared = evolve(declared, notes=(note,))
        return HubDataset.load(evolve(self, benchmark=declared), query)

    def _check(self, query: DatasetQuery) -> None:
        if not 1 <= self.books <= _BOOKS:
            raise BenchError(f"books cannot be {self.books}.", remedy=f"Give 1 to {_BOOKS}.")
        if min((self.depths, *self.lengths)) < 1:
            raise BenchError("depths and lengths must be 1 or more.", remedy="Raise them.")
        if self.lengths and query.config:
            raise BenchError(
                f"nolima:{query.config} and the option lengths both set the length.",
                remedy="Leave out one of them.",
            )
