"""Tasks that wait for a worker, and what becomes of each when its worker answers or dies."""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from attrs import define

from bench.plugin import SampleError

_MOST_LOSSES = 3


class KillsWorkers(SampleError):
    pass


@define
class Job:
    task: Any
    outcome: asyncio.Future[Any]
    losses: int = 0

    def settle(self, outcome: object) -> None:
        if self.outcome.done():
            return
        if isinstance(outcome, Exception):
            self.outcome.set_exception(outcome)
        else:
            self.outcome.set_result(outcome)


class Queue:
    """A job is here, or with one worker, or settled, so none is lost or answered twice."""

    def __init__(self) -> None:
        self._jobs: deque[Job] = deque()
        self._filled = asyncio.Event()
        self.failure: Exception | None = None

    def put(self, task: object) -> asyncio.Future[Any]:
        job = Job(task, asyncio.get_running_loop().create_future())
        if self.failure:
            job.settle(self.failure)
        else:
            self._jobs.append(job)
            self._filled.set()
        return job.outcome

    async def take(self, most: int, takers: int) -> list[Job]:
        """Return a fair share. A job that has lost a worker goes alone, as it may be the cause."""
        while True:
            while self._jobs and self._jobs[0].outcome.done():
                self._jobs.popleft()
            if self._jobs:
                break
            self._filled.clear()
            await self._filled.wait()
        share = 1 if self._jobs[0].losses else min(most, math.ceil(len(self._jobs) / takers))
        return [self._jobs.popleft() for _ in range(share)]

    def put_back(self, jobs: Sequence[Job], cause: Exception) -> None:
        for job in reversed(jobs):
            if self.failure:
                job.settle(self.failure)
            elif job.losses >= _MOST_LOSSES:
                last = " ".join(str(cause).split())[:300]
                job.settle(KillsWorkers(f"{job.losses} Ray workers died working on it: {last}"))
            else:
                self._jobs.appendleft(job)
                self._filled.set()

    def fail(self, error: Exception) -> None:
        """Answer with this error from now on."""
        self.failure = self.failure or error
        while self._jobs:
            self._jobs.popleft().settle(self.failure)
