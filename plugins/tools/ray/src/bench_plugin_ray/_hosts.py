"""What runs on the workers. Failures go back as values, so that Ray does not rewrap them."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ray import cloudpickle

from bench.plugin import (
    Attempt,
    Backend,
    BenchError,
    Corpus,
    Request,
    Sample,
    SampleError,
    Scorer,
    Session,
)
from bench_plugin_ray._placement import Node, this_node

SAME_INSTALLATION = "Install the same bench and plugins on every node."


class Parcel(NamedTuple):
    """A backend or scorer on its way to a worker, which may lack its module."""

    name: str
    pickled: bytes
    traits: object
    import_paths: tuple[str, ...]

    @classmethod
    def of(cls, component: Backend | Scorer, *, same_machine: bool) -> Parcel:
        name = type(component).__name__
        try:
            pickled = cloudpickle.dumps(component)  # type: ignore[no-untyped-call]
        except Exception as error:
            raise BenchError(
                f"{name} cannot be sent to Ray's workers: {error}",
                remedy="Keep only data in its fields, or use --executor local.",
            ) from error
        return cls(name, pickled, component.traits(), tuple(sys.path) if same_machine else ())

    def open(self, node: str) -> Any:
        sys.path.extend(path for path in self.import_paths if path not in sys.path)
        try:
            component = pickle.loads(self.pickled)  # noqa: S301 - it comes from the driver
            traits = component.traits()
        except Exception as error:
            raise BenchError(
                f"{self.name} cannot be loaded: {type(error).__name__}: {error}",
                where=node,
                remedy=f"{SAME_INSTALLATION} A --plugin file must be on their PYTHONPATH.",
            ) from error
        if traits != self.traits:
            raise BenchError(
                f"{self.name} is not the driver's: it has {traits}, against {self.traits}.",
                where=node,
                remedy=f"{SAME_INSTALLATION} A model's folder must be shared, at one path.",
            )
        return component


class Host:
    """One worker process. `work` returns an outcome for each task: a result or an exception."""

    def __init__(self) -> None:
        self._node = this_node()

    async def ping(self) -> Node:
        return self._node

    def _portable(self, error: Exception) -> Exception:
        """Return the error as it can reach the driver, naming the node if the set-up is wrong."""
        if isinstance(error, BenchError):
            found = (each.at(each.where or self._node.name) for each in error.problems)
            return BenchError.of(found, omitted=error.omitted)
        with contextlib.suppress(Exception):
            if str(pickle.loads(pickle.dumps(error))) == str(error):  # noqa: S301
                return error
        return SampleError(f"{type(error).__name__}: {error}")


class ModelHost(Host):
    _session: Session

    async def set_up(self, backend: Parcel, threads: int) -> Exception | None:
        # Ray would leave a process that reserves no CPU with one thread.
        os.environ["OMP_NUM_THREADS"] = str(threads)
        try:
            self._connection = backend.open(self._node.name).connect()
            self._session = await self._connection.__aenter__()
        except Exception as error:
            return self._portable(error)
        return None

    async def tear_down(self) -> None:
        await self._connection.__aexit__(None, None, None)

    async def work(self, batches: Sequence[Sequence[Request]]) -> list[object]:
        return [await self._answer(batch) for batch in batches]

    async def _answer(self, batch: Sequence[Request]) -> object:
        try:
            replies = await self._session.respond_batch(batch)
        except Exception as error:
            return self._portable(error)
        return [self._portable(each) if isinstance(each, Exception) else each for each in replies]


class _SourceIsElsewhere(BaseException):
    pass


class _AbsentSamples:
    def __iter__(self) -> Iterator[Sample]:
        raise _SourceIsElsewhere


class ScorerHost(Host):
    def __init__(self) -> None:
        super().__init__()
        self._scorers: dict[bytes, Scorer] = {}

    async def set_up(self) -> None:
        pass

    async def tear_down(self) -> None:
        pass

    async def work(self, tasks: Sequence[tuple[Parcel, Attempt]]) -> list[object]:
        return [self._score(*task) for task in tasks]

    def _score(self, parcel: Parcel, attempt: Attempt) -> object:
        try:
            if parcel.pickled not in self._scorers:
                self._scorers[parcel.pickled] = self._checked(parcel)
            return self._scorers[parcel.pickled].score(attempt)
        except Exception as error:
            return self._portable(error)

    def _checked(self, parcel: Parcel) -> Scorer:
        """Let the scorer look for its tools here, such as a sandbox. The driver has prepared it."""
        scorer: Scorer = parcel.open(self._node.name)
        with contextlib.suppress(_SourceIsElsewhere):
            scorer.prepare(Corpus(_AbsentSamples()))
        return scorer
