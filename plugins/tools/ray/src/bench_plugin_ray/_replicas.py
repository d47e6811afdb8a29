"""An embedded model, copied to the cluster's nodes."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager

from attrs import evolve, frozen

from bench.plugin import Backend, BackendTraits, Request, Response, SampleError, Session
from bench_plugin_ray._executor import RayExecutor
from bench_plugin_ray._hosts import ModelHost, Parcel
from bench_plugin_ray._placement import Node, Placement
from bench_plugin_ray._pool import Pool
from bench_plugin_ray._queue import KillsWorkers


@frozen
class Replicas(Backend):
    original: Backend
    parcel: Parcel
    options: RayExecutor
    placement: Placement

    def traits(self) -> BackendTraits:
        return evolve(self.original.traits(), concurrency=self.placement.count)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Session]:
        pool = Pool(ModelHost, self.options, self.placement, set_up_with=self._parcel_and_threads)
        async with aclosing(pool):
            await pool.fill()
            yield _ReplicaSession(pool)

    def _parcel_and_threads(self, node: Node) -> tuple[Parcel, int]:
        sharing = min(self.placement.room(node), self.placement.count)
        return self.parcel, max(1, int(node.cpus) // sharing)


class _ReplicaSession(Session):
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def respond(self, request: Request) -> Response:
        (reply,) = await self._pool.call([request])
        if isinstance(reply, Exception):
            raise reply
        return reply  # type: ignore[no-any-return]

    async def respond_batch(self, requests: Sequence[Request]) -> Sequence[Response | SampleError]:
        try:
            return await self._pool.call(list(requests))  # type: ignore[no-any-return]
        except KillsWorkers:
            if len(requests) == 1:
                raise
        # One by one, so that only the request that is to blame fails.
        return await super().respond_batch(requests)
