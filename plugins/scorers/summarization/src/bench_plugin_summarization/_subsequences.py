"""Longest common subsequences, a whole column of the usual table at a time.

A column is one integer, with a bit for each word of the reference. The bit is 0 where the length
grows from the row above. ROUGE-Lsum depends on which of several equally long subsequences is
taken, and no library takes the one that rouge-score does.
"""

from __future__ import annotations

from collections.abc import Sequence


def _positions(words: Sequence[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for index, word in enumerate(words):
        positions[word] = positions.get(word, 0) | 1 << index
    return positions


def common_length(reference: Sequence[str], reply: Sequence[str]) -> int:
    column = full = (1 << len(reference)) - 1
    for places in filter(None, map(_positions(reference).get, reply)):
        matched = column & places
        column = ((column + matched) | (column - matched)) & full
    return len(reference) - column.bit_count()


def covered_words(reference: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """Return the words of the reference that are in its subsequence with any of the sentences."""
    positions, full = _positions(reference), (1 << len(reference)) - 1
    covered = 0
    for sentence in sentences:
        column, steps = full, []
        after_match = False
        for places in map(positions.get, sentence):
            if places:
                matched = column & places
                column = ((column + matched) | (column - matched)) & full
                steps.append((places, places | (full ^ column)))
                after_match = True
            elif after_match:
                # A run of words that the reference lacks moves the walk back just as one does.
                steps.append((0, full ^ column))
                after_match = False
        # Walk back from the end: up to a match or to where the length grew, and then left.
        rows = full
        for places, stops in reversed(steps):
            if not (stops := stops & rows):
                break
            row = 1 << (stops.bit_length() - 1)
            if places & row:
                covered |= row
                rows = row - 1
            else:
                rows = 2 * row - 1
    return [word for index, word in enumerate(reference) if covered >> index & 1]
