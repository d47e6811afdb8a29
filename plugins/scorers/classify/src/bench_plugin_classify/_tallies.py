"""Per-label counts, and the figures and tables made from their sums."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from bench.plugin import Grid

# Intervals resample the counts, so the number of distinct keys must stay bounded.
_MAX_TALLIED_LABELS = 1000
_MAX_PAIRED_LABELS = 100
_MAX_GRID_LABELS = 20
_NO_LABEL = "(no label)"

_Rows = list[list[str | float | None]]


def tally(expected: Collection[str], given: Collection[str], label_count: int) -> dict[str, float]:
    """Count each label as right, missed or wrongly given."""
    if not 0 < label_count <= _MAX_TALLIED_LABELS:
        return {}
    counts = {f"{'right' if label in given else 'missed'}\0{label}": 1.0 for label in expected}
    for label in given:
        if label not in expected:
            counts[f"wrong\0{label}"] = 1.0
    return counts


def tally_mistake(expected: str, given: str | None, label_count: int) -> dict[str, float]:
    """Count one cell of the confusion table."""
    if not 0 < label_count <= _MAX_PAIRED_LABELS:
        return {}
    return {f"confused\0{expected}\0{given or _NO_LABEL}": 1.0}


class Tallies:
    """Summed counts. The labels are those that were expected or given at least once."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        kinds: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for key, count in counts.items():
            kind, _, label = key.partition("\0")
            if count:
                kinds[kind][label] = count
        self.right, self._confused = kinds["right"], kinds["confused"]
        self.labels = sorted({*self.right, *kinds["missed"], *kinds["wrong"]}, key=str.casefold)
        self.expected = {k: self.right.get(k, 0) + kinds["missed"].get(k, 0) for k in self.labels}
        self.given = {k: self.right.get(k, 0) + kinds["wrong"].get(k, 0) for k in self.labels}

    def _f1(self, label: str) -> float:
        return 2 * self.right.get(label, 0) / (self.expected[label] + self.given[label])

    def macro_f1(self) -> float:
        return sum(map(self._f1, self.labels)) / len(self.labels)

    def micro_f1(self) -> float:
        total = sum(self.expected.values()) + sum(self.given.values())
        return 2 * sum(self.right.values()) / total

    def by_label(self) -> Grid:
        rows: _Rows = []
        for label in self.labels:
            right, expected, given = (
                self.right.get(label, 0),
                self.expected[label],
                self.given[label],
            )
            precision = right / given if given else None
            recall = right / expected if expected else None
            rows.append([label, precision, recall, self._f1(label), round(expected)])
        return Grid("By label", ["label", "precision", "recall", "f1", "n"], rows)

    def confusion(self) -> Grid | None:
        """Return the whole table, or its largest cells where it would be too wide to read."""
        if len(self.labels) > _MAX_GRID_LABELS:
            largest = sorted(self._confused.items(), key=lambda cell: (-cell[1], cell[0]))[:15]
            pairs: _Rows = [[*pair.split("\0", 1), round(count)] for pair, count in largest]
            return Grid("Commonest mistakes", ["expected", "given", "n"], pairs) if pairs else None
        cells = self._confused | {f"{k}\0{k}": count for k, count in self.right.items()}
        if sum(cells.values()) < sum(self.expected.values()) - 1e-6:
            return None  # There were too many labels for mistakes to be counted by pair.
        answers = list(self.labels)
        if any(pair.endswith(f"\0{_NO_LABEL}") for pair in cells):
            answers.append(_NO_LABEL)
        rows: _Rows = [
            [label, *(round(cells.get(f"{label}\0{answer}", 0)) for answer in answers)]
            for label in self.labels
            if self.expected[label]
        ]
        return Grid("Confusion", ["expected", *answers], rows, kind="confusion")
