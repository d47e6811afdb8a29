"""A report's runs, regrouped by benchmark, which is how the page shows them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from bench.results import BenchmarkComparison, Report, Run, Slice, Summary, run_labels


@attrs.frozen
class ShownRun:
    run: Run
    place: int
    """From 0. It picks the run's colour, and the number that stands for it in charts."""
    label: str
    is_baseline: bool


@attrs.frozen
class Entry:
    """One run's part in one benchmark."""

    shown: ShownRun
    summary: Summary
    record: Mapping[str, Any]
    compared: BenchmarkComparison | None


@attrs.frozen
class Benchmark:
    name: str
    place: int
    entries: Sequence[Entry]

    @property
    def confidential(self) -> bool:
        return any(entry.record["confidential"] for entry in self.entries)

    @property
    def baseline(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.shown.is_baseline), None)

    def slices(self) -> dict[str, dict[str, list[tuple[Entry, Slice]]]]:
        """Return the runs' slices by column and value, but for those that hold every sample."""
        columns: dict[str, dict[str, list[tuple[Entry, Slice]]]] = {}
        for entry in self.entries:
            for part in entry.summary.slices:
                if part.samples < entry.summary.samples:
                    values = columns.setdefault(part.column, {})
                    values.setdefault(part.name, []).append((entry, part))
        return columns

    def other_metrics(self) -> list[str]:
        summaries = (entry.summary for entry in self.entries)
        return list(
            dict.fromkeys(name for s in summaries for name in s.metrics if name != s.metric)
        )


def shown_runs(report: Report) -> list[ShownRun]:
    labels = run_labels(report.all_runs)
    base = report.baseline.id if report.baseline else None
    return [
        ShownRun(run, place, labels[run.id], run.id == base)
        for place, run in enumerate(report.all_runs)
    ]


def benchmarks_of(report: Report, runs: Sequence[ShownRun]) -> list[Benchmark]:
    """Group by name. A benchmark that was compared under another name joins the baseline's."""
    found = report.comparison.benchmarks if report.comparison else ()
    comparisons = {(each.run, each.name): each for each in found}
    groups: dict[str, list[Entry]] = {}
    for shown in runs:
        for summary, record in zip(
            shown.run.benchmarks, shown.run.details["benchmarks"], strict=True
        ):
            compared = comparisons.get((shown.run.id, summary.name))
            name = compared.base_name if compared else summary.name
            groups.setdefault(name, []).append(Entry(shown, summary, record, compared))
    return [
        Benchmark(" / ".join(dict.fromkeys(e.summary.name for e in entries)), place, entries)
        for place, entries in enumerate(groups.values())
    ]
