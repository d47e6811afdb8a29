"""The ways in which work fails: for the run, for one sample, or for now."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Literal, Self


# Not attrs, whose import every `bench --help` would then pay for.
@dataclasses.dataclass(frozen=True, slots=True)
class Problem:
    """One thing for the user to mend: what it is, where (`file:line`), and what to do next."""

    message: str
    where: str = ""
    remedy: str = ""
    setting: str = ""
    """The setting at fault, such as `field_map.input`, for a config's reader to find its line."""

    def at(self, where: str, prefix: str = "") -> Problem:
        """Return it in another place, with words before its message such as a column's name."""
        return dataclasses.replace(self, where=where, message=prefix + self.message)

    def __str__(self) -> str:
        found = f"{self.where}: {self.message}" if self.where else self.message
        return f"{found}\n  {self.remedy}" if self.remedy else found


class BenchError(Exception):
    """Bad input or set-up. It stops the run, and is shown without a traceback."""

    def __init__(self, message: str, *, where: str = "", remedy: str = "") -> None:
        super().__init__(message)
        self.problems: tuple[Problem, ...] = (Problem(message, where, remedy),)
        self.omitted = 0

    @classmethod
    def of(cls, problems: Iterable[Problem], *, omitted: int = 0) -> Self:
        """Report several problems at once; `omitted` counts those left out for brevity."""
        found = tuple(problems)
        error = cls(found[0].message)
        error.problems, error.omitted = found, omitted
        return error

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems]
        if self.omitted:
            lines.append(f"... and {self.omitted:,} more.")
        return "\n".join(lines)


class SampleError(Exception):
    """One sample cannot be answered or scored. It is neither right nor wrong; the run goes on."""


class TransientError(SampleError):
    """A request failed in a way that may pass, so the runner sends it again.

    `rate_limit` also lowers the concurrency. `unreachable` (no connection could be made) and
    `starting` (the model is loading) concern the whole server: the runner waits for it, and stops
    the run with `remedy` if it stays away. `unavailable` (a gateway's 502 or 503) is taken as
    `unreachable` when all requests meet it, and else as a `fault`.
    """

    def __init__(
        self,
        message: str,
        *,
        kind: Literal["fault", "rate_limit", "unavailable", "unreachable", "starting"] = "fault",
        retry_after: float | None = None,
        remedy: str = "",
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.remedy = remedy


class BenchWarning(UserWarning):
    """Something that may spoil a result, for Python callers who show no progress."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return "Did you mean 'x'? " for the nearest known name, or nothing if none is near."""
    import difflib

    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}? " if nearest else ""
