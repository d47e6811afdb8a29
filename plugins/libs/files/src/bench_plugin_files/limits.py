"""Bounds far above real use, so that a damaged or hostile file is refused quickly."""

from __future__ import annotations

from typing import Any

from bench import BenchError

MAX_ROW_CHARACTERS = 64_000_000
"""A context of two million tokens has about eight million."""
MAX_DEPTH = 100
MAX_EXPANSION = 100
"""How many times its own size a compressed file may unpack to, beyond `FREE_UNPACKED_BYTES`."""
FREE_UNPACKED_BYTES = 512 * 2**20


def row_too_large(where: str) -> BenchError:
    return BenchError(
        f"the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters.",
        where=where,
        remedy="Look for a quote or bracket that is never closed, or shorten the row.",
    )


def too_deep(where: str = "") -> BenchError:
    return BenchError(
        f"lists and objects are nested deeper than the limit of {MAX_DEPTH} levels.",
        where=where,
        remedy="Flatten the value, or store it as text.",
    )


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [item for item in level if isinstance(item, (dict, list))]
        if not nested:
            return
        level = [i for item in nested for i in (item.values() if isinstance(item, dict) else item)]
    raise too_deep()


def check_unpacked(unpacked: int, *, packed: int, where: str) -> None:
    """Refuse a file of `packed` bytes that has grown to `unpacked`."""
    if unpacked > max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise BenchError(
            f"unpacks to more than the limit: {FREE_UNPACKED_BYTES // 2**20} MiB, or "
            f"{MAX_EXPANSION} times its own size if that is more.",
            where=where,
            remedy="If you trust the file, unpack it or save it as plain JSONL or CSV.",
        )
