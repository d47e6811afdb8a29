"""How many workers there are, and which nodes take them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import ray
from attrs import frozen

from bench.plugin import BenchError
from bench_plugin_ray._executor import RayExecutor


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


def live_nodes(resources: Sequence[str]) -> list[Node]:
    """Return the nodes that take work. A head is kept free by starting it with no CPUs."""
    return [
        Node(
            node["NodeID"],
            f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']})",
            has["CPU"],
            has.get("GPU", 0),
        )
        for node in ray.nodes()
        if node["Alive"]
        for has in [node["Resources"]]
        if has.get("CPU", 0) >= 1 and all(has.get(name) for name in resources)
    ]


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
