"""How scores are written, so that every report writes them alike."""

from __future__ import annotations

from collections.abc import Sequence


def score_text(value: float | None, bounds: Sequence[float] | None) -> str:
    """Write a score: as a percentage if its range is 0 to 1, and as a dash if there is none."""
    if value is None:
        return "–"
    if not bounds or tuple(bounds) != (0, 1):
        return f"{value:,.2f}"
    # Only a perfect score may read as 100%, and only a nil one as 0%.
    gap = min(abs(value), abs(1 - value))
    places = next((n for n in (1, 2, 3) if gap < 1e-9 or gap >= 0.5 / 10 ** (n + 2)), 4)
    return f"{value:.{places}%}"


def interval_text(interval: Sequence[float] | None, bounds: Sequence[float] | None) -> str:
    if interval is None:
        return "–"
    lower, upper = (score_text(end, bounds).removesuffix("%") for end in interval)
    return f"{lower} to {upper}" if interval[0] < 0 else f"{lower}–{upper}"


def gap_text(value: float, bounds: Sequence[float] | None, *, signed: bool = True) -> str:
    """Write a difference of scores: in percentage points if their range is 0 to 1."""
    sign = "+" if signed else ""
    in_points = bounds and tuple(bounds) == (0, 1)
    return f"{100 * value:{sign}z.1f}" if in_points else f"{value:{sign}z,.2f}"


def p_value_text(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def seconds_text(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:,.1f} s"


def cost_text(value: float) -> str:
    """Write a cost without a currency, since it is in whichever one the prices were."""
    return f"{value:,.2f}" if value >= 1 or not value else f"{value:.6f}".rstrip("0").rstrip(".")
