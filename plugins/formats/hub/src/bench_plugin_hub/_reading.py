"""The rows of one part of a benchmark, as samples with all that the declaration adds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve

from bench.plugin import BenchError, Sample
from bench_plugin_hub.benchmark import Part, Record


class PartReader:
    """Reads parts, and keeps the splits that several of them share."""

    def __init__(self) -> None:
        self._shared: dict[str, dict[str, list[Record]]] = {}

    def samples(self, part: Part) -> Iterator[tuple[Record, Sample]]:
        position = 0
        for number, row in enumerate(self._rows(part), 1):
            for sample in _made_from(row, number, part):
                yield row, _completed(sample, position, part)
                position += 1
        if not position:
            raise BenchError(
                "it has no rows.", where=_place(part), remedy=part.repository.changed_remedy
            )

    def _rows(self, part: Part) -> Iterable[Record]:
        declared, repository = part.benchmark, part.repository
        if declared.read is not None:
            return declared.read(part)
        own = part.config if part.config in declared.configs else None
        column = declared.config_column
        if column is None or own is None:
            return repository.rows(part.split, declared.hub_config or own, declared.columns)
        if part.query.config == own and own in repository.configs():
            return repository.rows(part.split, own, declared.columns)
        if part.split not in self._shared:
            by_config = self._shared[part.split] = defaultdict(list)
            for row in repository.rows(part.split, declared.hub_config, declared.columns):
                by_config[str(row[column]).replace(" ", "_")].append(row)
            if unknown := by_config.keys() - declared.configs:
                raise BenchError(
                    f"the column {column!r} has the unknown value {min(map(repr, unknown))}.",
                    where=repository.id,
                    remedy=repository.changed_remedy,
                )
        return self._shared[part.split][own]


def _place(part: Part) -> str:
    return ", ".join(filter(None, [part.repository.id, part.config, f"split {part.split}"]))


def _made_from(row: Record, number: int, part: Part) -> list[Sample]:
    declared = part.benchmark
    part.repository.require(declared.columns, row, where=_place(part))
    weigh = declared.continuations if part.query.method == "loglikelihood" else None
    try:
        return [
            evolve(sample, continuations=weigh(row, sample)) if weigh else sample
            for sample in declared.samples(row, part)
        ]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        # The text of a confidential row may be in the error, so only its kind is shown.
        detail = "" if declared.confidential else f": {error}"
        raise BenchError(
            f"the row is not as {declared.name} expects ({type(error).__name__}{detail}).",
            where=f"{_place(part)}, row {number}",
            remedy=part.repository.changed_remedy,
        ) from error


def _completed(sample: Sample, position: int, part: Part) -> Sample:
    declared = part.benchmark
    own_id = sample.id or f"{part.split}-{position}"
    is_part = part.config in declared.configs
    among_all = is_part and part.query.config != part.config
    return evolve(
        sample,
        id=f"{part.config}/{own_id}" if is_part else own_id,
        category=part.config if among_all else sample.category,
        task_type=sample.task_type or declared.scorer,
        template=sample.template or declared.template,
        params=evolve(sample.params, max_tokens=sample.params.max_tokens or declared.max_tokens),
    )
