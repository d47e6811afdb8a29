"""Workers that take tasks as they become free, and are replaced when they die."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.exceptions import (
    ActorUnschedulableError,
    NodeDiedError,
    ObjectLostError,
    OutOfMemoryError,
    RayActorError,
    RayError,
)

from bench.plugin import BenchError, SampleError
from bench_plugin_ray._executor import RayExecutor
from bench_plugin_ray._hosts import SAME_INSTALLATION, Host
from bench_plugin_ray._placement import Node, Placement, Scheduler
from bench_plugin_ray._queue import Job, Queue

_LOST = (RayActorError, ActorUnschedulableError, NodeDiedError, ObjectLostError, OutOfMemoryError)
_CALL_SECONDS = 0.1
_POLL_SECONDS = 1.0
_TEAR_DOWN_SECONDS = 2.0
_MOST_DEATHS_IN_SET_UP = 3


class Pool:
    def __init__(
        self,
        host: type[Host],
        options: RayExecutor,
        placement: Placement,
        *,
        set_up_with: Callable[[Node], Sequence[object]] = lambda _: (),
        tasks_per_call: int = 1,
    ) -> None:
        self._host: Any = ray.remote(host)
        self._options, self._placement = options, placement
        self._set_up_with, self._tasks_per_call = set_up_with, tasks_per_call
        self._queue = Queue()
        self._seats: list[asyncio.Task[None]] = []
        self._watch = asyncio.create_task(self._fail_when_deserted())
        self._scheduler = Scheduler(placement, options.resources)
        self._running: set[object] = set()
        self._unanswered = 0
        self._ready_or_failed = asyncio.Event()

    async def fill(self) -> None:
        """Start every worker, and return when the first is ready. The rest join as they can."""
        while len(self._seats) < self._placement.count:
            self._add_seat()
        await self._ready_or_failed.wait()
        if self._queue.failure:
            raise self._queue.failure

    async def call(self, task: object) -> Any:
        self._unanswered += 1
        if len(self._seats) < min(self._placement.count, self._unanswered):
            self._add_seat()
        try:
            return await self._queue.put(task)
        finally:
            self._unanswered -= 1

    async def aclose(self) -> None:
        for task in (tasks := [self._watch, *self._seats]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _add_seat(self) -> None:
        self._seats.append(asyncio.create_task(self._keep_seat_filled()))

    def _fail(self, error: Exception) -> None:
        self._queue.fail(error)
        self._ready_or_failed.set()

    async def _fail_when_deserted(self) -> None:
        since = time.monotonic()
        while time.monotonic() - since < self._options.wait:
            await asyncio.sleep(min(_POLL_SECONDS, self._options.wait))
            if self._running or not self._seats:
                since = time.monotonic()
        self._fail(
            BenchError(
                f"the Ray cluster has had no free worker for {self._options.wait:g} s.",
                remedy="See `ray status`, or wait longer with --executor-option wait=SECONDS.",
            )
        )

    async def _keep_seat_filled(self) -> None:
        deaths_in_set_up = 0
        try:
            while True:
                with self._scheduler.place() as place, contextlib.suppress(*_LOST):
                    if place is not None:
                        deaths_in_set_up = await self._employ(place, deaths_in_set_up)
                await asyncio.sleep(_POLL_SECONDS)
        except BenchError as error:
            self._fail(error)
        except Exception as error:
            self._fail(BenchError(f"Ray failed: {type(error).__name__}: {error}"))

    async def _employ(self, place: dict[str, Any], deaths_in_set_up: int) -> int:
        """Keep a new worker busy until it dies. Return how many in a row died in their set-up."""
        with contextlib.ExitStack() as stack:
            worker = self._host.options(**place).remote()
            stack.callback(ray.kill, worker)
            node = await _started(worker)
            self._running.add(worker)
            stack.callback(self._running.remove, worker)
            try:
                await self._set_up(worker, node)
            except _LOST as lost:
                if deaths_in_set_up + 1 < _MOST_DEATHS_IN_SET_UP:
                    return deaths_in_set_up + 1
                raise BenchError(
                    f"workers keep dying as they load: {lost}",
                    where=node.name,
                    remedy="If memory ran out, lower --executor-option replicas=N or the dtype.",
                ) from lost
            with contextlib.suppress(*_LOST):
                await self._serve(worker)
        return 0

    async def _set_up(self, worker: Any, node: Node) -> None:
        error = await worker.set_up.remote(*self._set_up_with(node))
        if isinstance(error, BenchError):
            raise error
        if error:
            raise BenchError(f"the set-up failed: {type(error).__name__}: {error}", where=node.name)
        self._ready_or_failed.set()

    async def _serve(self, worker: Any) -> None:
        """Send as many tasks at once as fill `_CALL_SECONDS`: each call has a cost of its own."""
        most = 1
        try:
            while True:
                jobs = await self._queue.take(most, len(self._running))
                started = time.monotonic()
                await self._work(worker, jobs)
                fit = int(len(jobs) * _CALL_SECONDS / (time.monotonic() - started + 1e-6))
                most = max(1, min(fit, 2 * most, self._tasks_per_call))
        except asyncio.CancelledError:
            with contextlib.suppress(RayError, TimeoutError):
                await asyncio.wait_for(worker.tear_down.remote(), _TEAR_DOWN_SECONDS)
            raise

    async def _work(self, worker: Any, jobs: list[Job]) -> None:
        sent = False
        try:
            if jobs[0].losses:
                # Workers that died idle, as a whole node's do, must not be blamed on the task.
                await worker.ping.remote()
            sent = True
            outcomes = await _unless_abandoned(worker.work.remote([j.task for j in jobs]), jobs)
        except _LOST as lost:
            for job in jobs:
                job.losses += sent
            self._queue.put_back(jobs, lost)
            raise
        except Exception as error:
            outcomes = [SampleError(f"it could not pass to or from a worker: {error}")] * len(jobs)
        for job, outcome in zip(jobs, outcomes, strict=False):
            job.settle(outcome)


async def _started(worker: Any) -> Node:
    try:
        node: Node = await worker.ping.remote()
    except RayError as error:
        if isinstance(error, _LOST) and not getattr(error, "actor_init_failed", False):
            raise
        last_line = str(error).strip().rpartition("\n")[2]
        at = re.search(r"ip=([^,)]+)", str(error))
        message, where = f"a worker could not start: {last_line}", f"Ray node {at[1]}" if at else ""
        raise BenchError(message, where=where, remedy=SAME_INSTALLATION) from error
    return node


async def _unless_abandoned(call: Any, jobs: Sequence[Job]) -> Sequence[object]:
    """Await the call, but cancel it if its jobs time out, so that its worker becomes free."""
    result = asyncio.ensure_future(call)
    try:
        for job in jobs:
            await asyncio.wait([result, job.outcome], return_when=asyncio.FIRST_COMPLETED)
            if result.done():
                return result.result()  # type: ignore[no-any-return]
        return ()
    finally:
        if result.cancel():
            ray.cancel(call)
