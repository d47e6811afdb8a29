"""Answers that are set in a LaTeX box."""

from bench_plugin_math._boxes import boxes

__all__ = ["last_boxed"]


def last_boxed(text: str) -> str | None:
    """Return what the last `\\boxed` (or else `\\fbox`) holds, with its braces matched.

    Boxes that are empty or never closed do not count.
    """
    found = boxes(text)
    return found[-1].content if found else None
