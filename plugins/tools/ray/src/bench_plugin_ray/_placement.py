"""How many workers there are, and which nodes take them."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import ray
from attrs import frozen
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bench.plugin import BenchError
from bench_plugin_ray._executor import RayExecutor

# Asking for this much of a resource picks the nodes that have it, and uses none up.
_A_TRACE = 0.001


class Node(NamedTuple):
    id: str
    name: str
    cpus: float
    gpus: float


@frozen(kw_only=True)
class Placement:
    count: int
    room: Callable[[Node], int]
    """How many of these workers a node holds."""
    cpus: float = 0
    gpus: float = 0
    """With `cpus`, what each worker reserves."""


def _records() -> list[dict[str, Any]]:
    return ray.nodes()  # type: ignore[no-untyped-call, no-any-return]


def _node(record: Mapping[str, Any]) -> Node:
    has = record["Resources"]
    name = f"Ray node {record['NodeManagerHostname']} ({record['NodeManagerAddress']})"
    return Node(record["NodeID"], name, has.get("CPU", 0), has.get("GPU", 0))


def this_node() -> Node:
    own = ray.get_runtime_context().get_node_id()
    return next(_node(record) for record in _records() if record["NodeID"] == own)


def live_nodes(resources: Sequence[str]) -> list[Node]:
    """Return the nodes that take work. A head is kept free by starting it with no CPUs."""
    return [
        _node(record)
        for record in _records()
        if record["Alive"] and all(record["Resources"].get(name) for name in ("CPU", *resources))
    ]


class Scheduler:
    """Ray finds room for workers that reserve something. The others are dealt out here."""

    def __init__(self, placement: Placement, resources: Sequence[str]) -> None:
        self._placement, self._resources = placement, resources
        self._taken: Counter[str] = Counter()

    @contextlib.contextmanager
    def place(self) -> Iterator[dict[str, Any] | None]:
        """Hold a place for a worker. Give Ray's options for it, or `None` if there is no room."""
        placement = self._placement
        options: dict[str, Any] = {"num_cpus": placement.cpus, "num_gpus": placement.gpus}
        if placement.cpus or placement.gpus:
            wanted = dict.fromkeys(self._resources, _A_TRACE)
            yield options | {"resources": wanted, "scheduling_strategy": "SPREAD"}
            return
        free = [n.id for n in live_nodes(self._resources) if self._taken[n.id] < placement.room(n)]
        if not free:
            yield None
            return
        node = min(free, key=self._taken.__getitem__)
        self._taken[node] += 1
        try:
            yield options | {
                "scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=False)
            }
        finally:
            self._taken[node] -= 1


def for_scorers(options: RayExecutor, nodes: Sequence[Node]) -> Placement:
    def room(node: Node) -> int:
        return int(node.cpus)

    most = sum(map(room, nodes))
    return Placement(count=min(options.scorers or most, most), room=room, cpus=1)


def for_replicas(options: RayExecutor, nodes: Sequence[Node], *, uses_gpu: bool) -> Placement:
    """Replicas reserve no CPU: the scorers that they leave without one would wait for ever."""
    gpus = options.gpus
    if gpus is None:
        gpus = float(uses_gpu and any(node.gpus for node in nodes))
    if not gpus:
        count = options.replicas or len(nodes)
        # Fixed now, so that the loss of a node does not overfill the memory of the others.
        each = math.ceil(count / len(nodes))
        return Placement(count=count, room=lambda _: each)

    def room(node: Node) -> int:
        return int(node.gpus // gpus) if gpus >= 1 else int(node.gpus) * int(1 / gpus)

    most = sum(map(room, nodes))
    if most < (wanted := options.replicas or 1):
        raise BenchError(
            f"the Ray cluster has room for {most} replicas with gpus={gpus:g}, not for {wanted}.",
            remedy="Lower --executor-option replicas=N or gpus=N, or add nodes.",
        )
    return Placement(count=options.replicas or most, room=room, gpus=gpus)
