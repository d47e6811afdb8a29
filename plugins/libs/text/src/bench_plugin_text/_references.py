"""Checking references before any request is sent."""

from __future__ import annotations

from bench.plugin import BenchError, Sample


def require_text_references(sample: Sample) -> None:
    """Raise `BenchError` for a list of references that no reply could match."""
    if isinstance(sample.expected_output, (list, tuple)) and not any(
        reference.strip() for reference in sample.references
    ):
        raise BenchError(
            "expected_output is a list with no answer in it.",
            remedy="Give at least one answer, or leave the field out to keep the row unscored.",
        )
