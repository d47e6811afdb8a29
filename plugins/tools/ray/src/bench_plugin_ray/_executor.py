"""The executor's options. Every run imports this module, so Ray is imported only on use."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from attrs import field, frozen
from attrs.validators import ge, gt, optional

from bench.plugin import Executor, Workers


@frozen(kw_only=True)
class RayExecutor(Executor):
    address: str | None = None
    """The head's `HOST:PORT`, or `auto`. Without one, a private instance is started."""
    replicas: int | None = field(default=None, validator=optional(gt(0)))
    """Copies of a local model. By default one for each GPU, or else for each node."""
    gpus: float | None = field(default=None, validator=optional(ge(0)))
    """For each replica. By default 1, if the model can use one and the cluster has any."""
    scorers: int | None = field(default=None, validator=optional(gt(0)))
    """Scoring processes. By default one for each CPU."""
    resources: tuple[str, ...] = ()
    """Use only the nodes that have all of these Ray resources."""
    wait: float = field(default=120.0, validator=gt(0))
    """Seconds to go on without a single worker."""

    @gpus.validator
    def _whole_above_one(self, _: object, gpus: float | None) -> None:
        if gpus and gpus > 1 and gpus % 1:
            raise ValueError(f"'gpus' must be a whole number if it is above 1: {gpus}")

    @asynccontextmanager
    async def start(self) -> AsyncIterator[Workers]:
        from bench_plugin_ray._connection import connected

        with connected(self.address):
            from bench_plugin_ray._workers import RayWorkers

            async with aclosing(RayWorkers(self)) as workers:
                yield workers
