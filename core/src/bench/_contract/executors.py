"""Where embedded models and heavy scorers run."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from bench._contract.models import Backend
from bench._contract.scoring import Attempt, Score, Scorer


class Workers(Protocol):
    """An executor's workers. They return results to the runner, which alone writes the store."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many samples can be scored at once."""

    @abstractmethod
    async def score(self, scorer: Scorer, attempt: Attempt) -> Score:
        """Call a scorer that runs in a thread or a process. What it raises is raised here."""

    def place(self, backend: Backend) -> Backend:
        """Return the backend to use in place of an embedded one, such as a pool of replicas."""
        return backend


class Executor(Protocol):
    """Subclass it as a frozen attrs class, whose fields are options."""

    @abstractmethod
    def start(self) -> AbstractAsyncContextManager[Workers]: ...
