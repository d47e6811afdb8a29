"""Markdown, as docs/performance.md holds it."""

from itertools import chain


def table(header, rows):
    print()
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def targets(*rows):
    """Print each target, the figure measured for it, and whether that meets it."""
    table(
        ["Target", "Measured", "Result"],
        [(target, figure, "met" if met else "**missed**") for target, figure, met in rows],
    )
