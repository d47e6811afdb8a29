"""From a run's stored results to each benchmark's summary, in one pass."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from bench._contract.scoring import Aggregate, Scorer
from bench._errors import BenchError
from bench._json import loads
from bench._plugins.registry import plugins
from bench._results import codec
from bench._results.anytime import Wager
from bench._results.codec import ResultRow, SampleRow
from bench._results.diagnosis import diagnose
from bench._results.intervals import Interval, Observations, mean_interval
from bench._results.manifest import BenchmarkRecord, Manifest
from bench._results.records import Slice, Summary
from bench._results.run_data import RunData
from bench._results.totals import Blocks, Sums, bootstrap, central_95

_MOST_SLICES = 500
_MOST_UNREAD = 2000


def sample_status(results: Sequence[ResultRow], repeats: int) -> str:
    """A sample counts only when all of its attempts do, so that repeats weigh the same."""
    if repeats == 1:
        return results[0].status if results else "pending"
    statuses = {result.status for result in results}
    if "error" in statuses:
        return "error"
    if len(results) < repeats:
        return "pending"
    return "unscored" if "unscored" in statuses else "scored"


def sample_value(results: Sequence[ResultRow]) -> float:
    if len(results) == 1:
        return results[0].value or 0.0
    return math.fsum(result.value or 0.0 for result in results) / len(results)


def stratum_of(record: BenchmarkRecord, sample: SampleRow) -> str:
    if record["average"] == "rows" or not sample.slices:
        return ""
    return str(loads(sample.slices).get("category", ""))


def bounds_of(record: BenchmarkRecord) -> Interval | None:
    bounds = record["range"]
    return (bounds[0], bounds[1]) if bounds else None


def stored_scorers(record: BenchmarkRecord) -> dict[str, Scorer]:
    """Rebuild the benchmark's scorers, leaving out those that are no longer installed."""
    scorers = {}
    for name, scorer in record["scorers"].items():
        try:
            scorers[name] = plugins().scorers.build(name, scorer["prepared"])
        except BenchError:
            continue
    return scorers


def add_sample(sums: Sums, measures: Sequence[Any], times: int = 1) -> None:
    """Add one scorer's `[value, metrics, counts]` for each attempt at `times` like samples."""
    passes = 0
    for value, metrics, counts in measures:
        sums.add(metrics, counts, times)
        passes += value is True
    if isinstance(measures[0][0], bool):
        sums.passes[len(measures), passes] += times


def percentile(ordered: Sequence[float], share: float) -> float:
    at, fraction = divmod(share * (len(ordered) - 1), 1)
    above = ordered[min(int(at) + 1, len(ordered) - 1)]
    return ordered[int(at)] * (1 - fraction) + above * fraction


def latency_figures(seconds: Sequence[float]) -> dict[str, float] | None:
    if not seconds:
        return None
    ordered = sorted(seconds)
    shares = {"median": 0.5, "p95": 0.95, "p99": 0.99}
    figures = {name: percentile(ordered, share) for name, share in shares.items()}
    return {"mean": math.fsum(ordered) / len(ordered), **figures}


class _Count:
    """The samples of a benchmark, or of one slice of it."""

    def __init__(self) -> None:
        self.statuses: defaultdict[str, int] = defaultdict(int)
        self.scores = Observations()
        self.latencies = array("f")
        self.input_tokens = self.output_tokens = 0

    def add(
        self, status: str, results: Sequence[ResultRow], group: str | None, stratum: str
    ) -> None:
        self.statuses[status] += 1
        if status == "scored":
            self.scores.add(sample_value(results), group, stratum)
        for result in results:
            if result.latency is not None:
                self.latencies.append(result.latency)
                self.input_tokens += result.input_tokens or 0
                self.output_tokens += result.output_tokens or 0

    def figures(self, bounds: Interval | None, *, anytime: bool) -> dict[str, Any]:
        interval = None
        if self.scores:
            interval = (_anytime_interval if anytime else mean_interval)(self.scores, bounds)
        return {
            "samples": sum(self.statuses.values()),
            "scored": self.statuses["scored"],
            "unscored": self.statuses["unscored"],
            "errors": self.statuses["error"],
            "score": self.scores.mean() if self.scores else None,
            "ci": interval,
            "input_tokens": self.input_tokens if self.latencies else None,
            "output_tokens": self.output_tokens if self.latencies else None,
        }


def _anytime_interval(scores: Observations, bounds: Interval | None) -> Interval | None:
    if bounds is None:
        return None
    middle, reach = (bounds[0] + bounds[1]) / 2, (bounds[1] - bounds[0]) / 2
    wager = Wager()
    for total, weight in scores.clusters():
        wager.add(round((total / weight - middle) / reach, 6))
    lower, upper = wager.interval()
    return middle + lower * reach, middle + upper * reach


class _Tally:
    def __init__(self, record: BenchmarkRecord, repeats: int) -> None:
        self.record, self._repeats = record, repeats
        self.whole = _Count()
        self.slices: dict[tuple[str, str], _Count] = {}
        self._slices_by_text: dict[str, list[_Count]] = {}
        self.flags: Counter[int] = Counter()
        self.truncated_failures = 0
        self.passes: int | None = None
        self.sums: defaultdict[str, Sums] = defaultdict(Sums)
        self._unread: defaultdict[tuple[str | None, ...], int] = defaultdict(int)
        self.side_values: defaultdict[str, Sums] = defaultdict(Sums)

    def add(self, sample: SampleRow, results: list[ResultRow]) -> None:
        status = sample_status(results, self._repeats)
        self.whole.add(status, results, sample.cluster, stratum_of(self.record, sample))
        if sample.slices:
            for count in self._slices_by_text.get(sample.slices) or self._slices(sample.slices):
                count.add(status, results, sample.cluster, "")
        for result in results:
            if result.flags:
                self.flags[result.flags] += 1
                self.truncated_failures += result.flags & codec.TRUNCATED and not result.correct
            if result.correct is not None:
                self.passes = (self.passes or 0) + result.correct
        if status in ("scored", "unscored"):
            # Most samples' measures are alike, so each distinct one is read only once.
            self._unread[sample.scorer, *[result.measures for result in results]] += 1
            if len(self._unread) == _MOST_UNREAD:
                self.read_measures()

    def read_measures(self) -> None:
        for (own, *texts), times in self._unread.items():
            attempts = [loads(text or "{}") for text in texts]
            for scorer, (value, metrics, _) in attempts[0].items():
                measures = [attempt[scorer] for attempt in attempts if scorer in attempt]
                add_sample(self.sums[scorer], measures, times)
                if scorer != own and value is not None and scorer not in metrics:
                    for measure in measures:
                        self.side_values[scorer].add({scorer: measure[0] or 0.0}, {}, times)
        self._unread.clear()

    def _slices(self, text: str) -> list[_Count]:
        counts = []
        for column, name in loads(text).items():
            known = (column, name) in self.slices or len(self.slices) < _MOST_SLICES
            counts.append(self.slices.setdefault((column, name if known else "(other)"), _Count()))
        if len(self._slices_by_text) < 10 * _MOST_SLICES:
            self._slices_by_text[text] = counts
        return counts

    def flagged(self, flag: int) -> int:
        return sum(count for flags, count in self.flags.items() if flags & flag)


def summarise(
    data: RunData,
    run_id: str,
    manifest: Manifest,
    scorers: Sequence[Mapping[str, Scorer]] | None = None,
) -> list[Summary]:
    """Summarise each benchmark. `scorers` are the live ones, where the run has them at hand."""
    records = manifest["benchmarks"]
    tallies = [_Tally(record, manifest["repeats"]) for record in records]
    for sample, results in data.outcomes():
        tallies[sample.benchmark].add(sample, results)
    for tally in tallies:
        tally.read_measures()
    scorers = scorers or [stored_scorers(record) for record in records]
    return [
        _summary(data, run_id, manifest, at, tally, scorers[at]) for at, tally in enumerate(tallies)
    ]


def _summary(
    data: RunData,
    run_id: str,
    manifest: Manifest,
    at: int,
    tally: _Tally,
    scorers: Mapping[str, Scorer],
) -> Summary:
    record, whole = tally.record, tally.whole
    bounds, anytime = bounds_of(record), manifest["sequential"]
    figures = whole.figures(bounds, anytime=anytime)
    own = [name for name in tally.sums if name not in record["side_scorers"]]
    metrics: dict[str, float] = {}
    corpus_metrics: dict[str, str] = {}
    aggregates: list[Aggregate] = []
    for name in [*own, *(name for name in tally.sums if name not in own)]:
        sums = tally.sums[name]
        aggregate = _aggregate(name, scorers.get(name), sums)
        aggregates.append(aggregate)
        found = {**tally.side_values[name].means(), **sums.means(), **aggregate.metrics}
        for key, value in found.items():
            # With mixed task types, each metric covers only its own scorer's samples, so say whose.
            shown = f"{name}.{key}" if key in metrics or (len(own) > 1 and name in own) else key
            if math.isfinite(value):
                metrics[shown] = float(value)
                if key in aggregate.metrics:
                    corpus_metrics[shown] = name
    if len(own) == 1 and whole.scores and corpus_metrics.get(record["metric"]) == own[0]:
        figures["score"] = aggregates[0].metrics[record["metric"]]
        figures["ci"] = _corpus_interval(data, manifest, at, own[0], scorers[own[0]])
    price = manifest["price"]
    cost = None
    if price and whole.latencies:
        cost = (whole.input_tokens * price[0] + whole.output_tokens * price[1]) / 1e6
    notes = [
        *diagnose(
            record,
            attempts=(figures["scored"] + figures["unscored"]) * manifest["repeats"],
            unscored=figures["unscored"],
            truncated_failures=tally.truncated_failures,
            # A scorer that has notes of its own knows better why it found no answer.
            no_answer=0 if any(a.notes for a in aggregates) else tally.flagged(codec.NO_ANSWER),
            awaits_judge=not manifest["judge"]
            and any(scorer.traits().needs_judge for scorer in scorers.values()),
        ),
        *(note for aggregate in aggregates for note in aggregate.notes),
    ]
    return Summary(
        name=record["name"],
        **figures,
        pending=whole.statuses["pending"],
        truncated=tally.flagged(codec.TRUNCATED),
        no_answer=tally.flagged(codec.NO_ANSWER),
        metric=record["metric"],
        range=bounds,
        method=record["method"],
        metrics=metrics,
        corpus_metrics=corpus_metrics,
        external=record["external"],
        repeats=manifest["repeats"],
        inputs_cut=tally.flagged(codec.INPUT_CUT),
        cached=tally.flagged(codec.CACHED),
        stopped_early="stopped_early" in record,
        latency=latency_figures(whole.latencies),
        tokens_estimated=bool(tally.flagged(codec.TOKENS_ESTIMATED)),
        cost=cost,
        cost_per_correct=cost / tally.passes if cost is not None and tally.passes else None,
        slices=[
            Slice(
                column=column,
                name=name,
                latency=(latency_figures(count.latencies) or {}).get("median"),
                **count.figures(bounds, anytime=anytime),
            )
            for (column, name), count in sorted(tally.slices.items())
        ],
        tables=[table for aggregate in aggregates for table in aggregate.tables],
        notes=[note.replace("{run}", run_id) for note in dict.fromkeys(notes)],
    )


def _aggregate(name: str, scorer: Scorer | None, sums: Sums) -> Aggregate:
    """A scorer that is gone, or fails here, must not cost the user the run's other figures."""
    if scorer is None:
        return Aggregate()
    try:
        return scorer.aggregate(sums.totals())
    except Exception as error:
        return Aggregate(notes=[f"The scorer {name} could not compute its totals: {error!r}"])


def _corpus_interval(
    data: RunData, manifest: Manifest, at: int, name: str, scorer: Scorer
) -> Interval | None:
    record = manifest["benchmarks"][at]
    blocks = Blocks()
    for sample, results in data.outcomes(at):
        if sample_status(results, manifest["repeats"]) == "scored":
            measures = [loads(result.measures or "")[name] for result in results]
            add_sample(blocks.next_for(sample.cluster), measures)
    values = bootstrap(len(blocks.sums), lambda t: blocks.measure(scorer, record["metric"], t))
    lower, upper = central_95(values) if values else (0.0, 0.0)
    if lower < upper or not values or not (bounds := bounds_of(record)):
        return (lower, upper) if lower < upper else None
    # Resampling samples that all score alike shows no doubt, though there is some.
    alike = Observations()
    for _ in blocks.sums:
        alike.add(lower)
    return mean_interval(alike, bounds)
