"""The cluster, as the runner sees it."""

from __future__ import annotations

import ray

from bench.plugin import Attempt, Backend, BenchError, Score, Scorer, Workers
from bench_plugin_ray._executor import RayExecutor
from bench_plugin_ray._hosts import Parcel, ScorerHost
from bench_plugin_ray._placement import for_replicas, for_scorers, live_nodes
from bench_plugin_ray._pool import Pool
from bench_plugin_ray._replicas import Replicas

_SAMPLES_PER_CALL = 64


class RayWorkers(Workers):
    def __init__(self, options: RayExecutor) -> None:
        self._options = options
        self._nodes = live_nodes(options.resources)
        if not self._nodes:
            wanted = " and ".join(["a CPU", *map(repr, options.resources)])
            raise BenchError(
                f"no node of the Ray cluster has {wanted}.",
                remedy=f"Start workers first. It has: {', '.join(sorted(ray.cluster_resources()))}",
            )
        self._placement = for_scorers(options, self._nodes)
        self._pool = Pool(ScorerHost, options, self._placement, tasks_per_call=_SAMPLES_PER_CALL)
        # Scorers need not be hashable. Each is kept, so that no other object gets its id.
        self._parcels: dict[int, tuple[Scorer, Parcel]] = {}

    @property
    def slots(self) -> int:
        return self._placement.count * _SAMPLES_PER_CALL

    async def score(self, scorer: Scorer, attempt: Attempt) -> Score:
        if id(scorer) not in self._parcels:
            self._parcels[id(scorer)] = scorer, self._parcel(scorer)
        verdict: Score = await self._pool.call((self._parcels[id(scorer)][1], attempt))
        return verdict

    def place(self, backend: Backend) -> Backend:
        placement = for_replicas(self._options, self._nodes, uses_gpu=backend.traits().gpu)
        return Replicas(backend, self._parcel(backend), self._options, placement)

    async def aclose(self) -> None:
        await self._pool.aclose()

    def _parcel(self, component: Backend | Scorer) -> Parcel:
        return Parcel.of(component, same_machine=self._options.address is None)
