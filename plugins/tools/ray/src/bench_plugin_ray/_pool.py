"""Workers that take tasks as they become free, and are replaced when they die."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import Counter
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
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bench.plugin import BenchError, SampleError
from bench_plugin_ray._executor import RayExecutor
from bench_plugin_ray._hosts import SAME_INSTALLATION, Host
from bench_plugin_ray._placement import Node, Placement, live_nodes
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
        self._taken: Counter[str] = Counter()
        self._nodes: tuple[float, list[Node]] = -_POLL_SECONDS, []
        self._running = 0
        self._deaths_in_set_up: Counter[str] = Counter()
        self._ready_or_failed = asyncio.Event()

    async def fill(self) -> None:
        """Start every worker, and return when the first is ready. The rest join as they can."""
        while len(self._seats) < self._placement.count:
            self._add_seat()
        await self._ready_or_failed.wait()
        if self._queue.failure:
            raise self._queue.failure

    async def call(self, task: object) -> Any:
        outcome = self._queue.put(task)
        if len(self._seats) < min(self._placement.count, len(self._queue)):
            self._add_seat()
        return await outcome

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
        try:
            while True:
                if node := self._emptiest_node():
                    self._taken[node.id] += 1
                    with contextlib.suppress(*_LOST):
                        await self._employ(node)
                    self._taken[node.id] -= 1
                await asyncio.sleep(_POLL_SECONDS)
        except BenchError as error:
            self._fail(error)
        except Exception as error:
            self._fail(BenchError(f"Ray failed: {type(error).__name__}: {error}"))

    def _emptiest_node(self) -> Node | None:
        # Shared by the seats, of which there may be thousands.
        if time.monotonic() - self._nodes[0] >= _POLL_SECONDS:
            self._nodes = time.monotonic(), live_nodes(self._options.resources)
        free = [n for n in self._nodes[1] if self._taken[n.id] < self._placement.room(n)]
        return min(free, key=lambda node: self._taken[node.id], default=None)

    async def _employ(self, node: Node) -> None:
        """Start a worker on the node, and keep it busy until it dies or the pool closes."""
        where = f"Ray node {node.name}"
        worker = self._host.options(
            num_cpus=self._placement.cpus,
            num_gpus=self._placement.gpus,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False),
        ).remote(where)
        try:
            await _started(worker, where)
            self._running += 1
            try:
                await self._set_up(worker, node, where)
                await self._serve(worker)
            finally:
                self._running -= 1
        finally:
            ray.kill(worker)

    async def _set_up(self, worker: Any, node: Node, where: str) -> None:
        try:
            error = await worker.set_up.remote(*self._set_up_with(node))
        except _LOST as lost:
            self._deaths_in_set_up[node.id] += 1
            if self._deaths_in_set_up[node.id] < _MOST_DEATHS_IN_SET_UP * self._taken[node.id]:
                raise
            remedy = "If memory ran out, lower --executor-option replicas=N or the model's dtype."
            message = f"workers keep dying as they load: {lost}"
            raise BenchError(message, where=where, remedy=remedy) from lost
        if isinstance(error, BenchError):
            raise error
        if error:
            raise BenchError(f"the set-up failed: {type(error).__name__}: {error}", where=where)
        self._deaths_in_set_up[node.id] = 0
        self._ready_or_failed.set()

    async def _serve(self, worker: Any) -> None:
        """Send as many tasks at once as fill `_CALL_SECONDS`: each call has a cost of its own."""
        most = 1
        try:
            while True:
                jobs = await self._queue.take(most, self._running)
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


async def _started(worker: Any, where: str) -> None:
    try:
        await worker.ping.remote()
    except RayError as error:
        if isinstance(error, _LOST) and not getattr(error, "actor_init_failed", False):
            raise
        last_line = str(error).strip().rpartition("\n")[2]
        message = f"a worker could not start: {last_line}"
        raise BenchError(message, where=where, remedy=SAME_INSTALLATION) from error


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
