"""Where the charts' marks go. The templates draw them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import attrs

from bench.results import BenchmarkComparison, Summary, pareto_front
from bench_plugin_html._benchmarks import Benchmark, Entry

_SHADES = 5


@attrs.frozen
class Scale:
    low: float
    high: float
    ticks: Sequence[float] = ()

    def across(self, value: float) -> str:
        return f"{100 * self._share(value):.2f}%"

    def up(self, value: float) -> str:
        return f"{100 * (1 - self._share(value)):.2f}%"

    def _share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low or 1)))


def round_scale(values: Iterable[float]) -> Scale:
    """Return a scale that holds the values, and has up to five steps of a round size."""
    known = list(values)
    low, high = min(known), max(known)
    span = high - low or abs(high) or 1.0
    power = 10.0 ** math.floor(math.log10(span / 4))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times * 4 >= span)
    first = math.floor(round(low / step, 9))
    last = max(math.ceil(round(high / step, 9)), first + 1)
    ticks = [count * step for count in range(first, last + 1)]
    return Scale(ticks[0], ticks[-1], ticks)


def _reach(summary: Summary) -> list[float]:
    return [value for value in (summary.score, *(summary.ci or ())) if value is not None]


def score_scale(benchmark: Benchmark, entry: Entry) -> Scale:
    """Return the metric's range or, where it has none, one scale for all the runs that lack it."""
    if entry.summary.range:
        return Scale(*entry.summary.range)
    summaries = [each.summary for each in benchmark.entries if not each.summary.range]
    ends = [end for s in summaries for part in s.slices for end in part.ci or ()]
    values = [0.0, *ends, *(value for s in summaries for value in _reach(s))]
    return Scale(min(values), max(values))


def gap_scale(found: BenchmarkComparison) -> Scale:
    """Return a scale with no change in its middle."""
    reach = 1.15 * max(abs(value) for value in (found.delta, *found.ci)) or 1.0
    return Scale(-reach, reach)


def latency_scale(benchmark: Benchmark) -> Scale:
    figures = [entry.summary.latency for entry in benchmark.entries]
    return Scale(0.0, max(each["p99"] for each in figures if each))


def shade(row: Sequence[str | float | None], count: float) -> int:
    """Return how dark a confusion table's cell is, from its share of the row."""
    total = sum(cell for cell in row[1:] if isinstance(cell, (int, float)))
    return math.ceil(_SHADES * count / total) if total else 0


@attrs.frozen
class Point:
    entry: Entry
    score: float
    expense: float
    on_front: bool


@attrs.frozen
class TradeOff:
    """Quality against the cost of 1,000 requests or, unless all runs have prices, one's tokens."""

    points: Sequence[Point]
    priced: bool
    x: Scale
    y: Scale

    @property
    def front(self) -> list[Point]:
        return sorted((p for p in self.points if p.on_front), key=lambda point: point.expense)

    @property
    def estimated(self) -> bool:
        return any(point.entry.summary.tokens_estimated for point in self.points)


def trade_off(benchmark: Benchmark) -> TradeOff | None:
    """Place the runs that asked a model, if there are several and their scores mean the same."""
    entries = [
        entry
        for entry in benchmark.entries
        if entry.summary.score is not None and entry.summary.input_tokens is not None
    ]
    summaries = [entry.summary for entry in entries]
    front = pareto_front(summaries)
    if len(entries) < 2 or not any(front):
        return None
    priced = all(summary.cost is not None for summary in summaries)
    points = [
        Point(entry, entry.summary.score or 0.0, _expense(entry.summary, priced=priced), on_front)
        for entry, on_front in zip(entries, front, strict=True)
    ]
    return TradeOff(
        points=points,
        priced=priced,
        x=round_scale([0.0, *(point.expense for point in points)]),
        y=round_scale(value for summary in summaries for value in _reach(summary)),
    )


def _expense(summary: Summary, *, priced: bool) -> float:
    """Costs are plotted for a thousand attempts, as one costs too little to read."""
    return summary.expense(priced=priced) * (1000 if priced else 1)
