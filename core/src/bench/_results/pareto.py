"""Which systems no other beats on both quality and expense."""

from __future__ import annotations

from collections.abc import Sequence


def pareto_ranks(points: Sequence[tuple[float, float]]) -> list[int]:
    """Rank `(quality, expense)` points: 1 is the front, 2 is the front of the rest, and so on."""
    ranks = [0] * len(points)
    rank = 0
    while left := [at for at, found in enumerate(ranks) if not found]:
        rank += 1
        for at in left:
            quality, expense = points[at]
            rivals = (points[other] for other in left if points[other] != points[at])
            if not any(q >= quality and e <= expense for q, e in rivals):
                ranks[at] = rank
    return ranks
