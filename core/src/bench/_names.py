"""Names for things that have none, or that share one."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import urlsplit


def distinct(names: Iterable[str]) -> list[str]:
    """Return the names in order, with `-2`, `-3` and so on after those that repeat."""
    wanted = list(names)
    given: list[str] = []
    for name in wanted:
        free, number = name, 1
        while free in given or (number > 1 and free in wanted):
            number += 1
            free = f"{name}-{number}"
        given.append(free)
    return given


def host_of(url: str) -> str:
    try:
        return urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2] or "proxy"
    except ValueError:
        return "proxy"
