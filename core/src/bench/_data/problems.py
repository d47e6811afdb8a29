"""Collecting a source's problems, so that the user sees several at once."""

from __future__ import annotations

from bench._errors import BenchError, Problem


class Problems:
    def __init__(self, label: str, most: int = 20) -> None:
        self._label = label
        self._most = most
        self.kept: list[Problem] = []
        self.omitted = 0

    def where(self, line: int, sample_id: str = "") -> str:
        if line:
            return f"{self._label}:{line}"
        return f"{self._label}, sample {sample_id}" if sample_id else self._label

    def add(self, problem: Problem) -> None:
        if self.kept and problem == self.kept[-1]:
            return
        if len(self.kept) < self._most:
            self.kept.append(problem)
        else:
            self.omitted += 1

    def add_error(self, error: BenchError, line: int = 0, sample_id: str = "") -> None:
        for problem in error.problems:
            self.add(problem.at(problem.where or self.where(line, sample_id)))
        self.omitted += error.omitted

    def in_order(self) -> list[Problem]:
        return sorted(self.kept, key=_line)

    def raise_any(self) -> None:
        if self.kept:
            raise BenchError.of(self.in_order(), omitted=self.omitted)


def _line(problem: Problem) -> int:
    line = problem.where.rpartition(":")[2]
    return int(line) if line.isdecimal() else 0
