"""A cheap embedded model and a heavy scorer, which tell where they run and fail on request.

Each worker appends `node[GPU] pid raylet-pid` to the file in `log` for each sample that it takes.
"""

import asyncio
import contextlib
import os
import signal
import time
from pathlib import Path

import attrs

from bench import hookimpl
from bench.plugin import (
    Backend,
    BackendTraits,
    BenchError,
    Response,
    SampleError,
    Score,
    Scorer,
    ScorerTraits,
    Session,
    TransientError,
)

NODE = os.environ.get("TEST_NODE", "driver")


class Odd(Exception):
    """It does not survive pickling."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def _meet(log, text):
    """Sign the log, wait while the file `hold` says so, and then do as the text asks."""
    if log:
        with Path(log).open("a") as lines:
            lines.write(
                f"{NODE}{os.environ.get('CUDA_VISIBLE_DEVICES', '')} {os.getpid()} {os.getppid()}\n"
            )
        while Path(log).with_name("hold").exists():
            time.sleep(0.02)
    if text == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    errors = {
        "refuse": SampleError("not this one"),
        "bug": KeyError("oops"),
        "odd": Odd("very", "odd"),
        "doom": BenchError("all is lost", remedy="Start again."),
    }
    if text in errors:
        raise errors[text]


@attrs.frozen
class Doubler(Backend, Session):
    """Doubles numbers, and gets multiples of three wrong."""

    model: str
    log: str = ""
    batch_size: int = 4

    def traits(self):
        endpoint = NODE if self.model == "differs-by-node" else ""
        return BackendTraits(
            endpoint=endpoint,
            embedded=True,
            gpu=self.model == "gpu",
            concurrency=1,
            batch_size=self.batch_size,
        )

    @contextlib.asynccontextmanager
    async def connect(self):
        _meet("", self.model)
        yield self

    async def respond(self, request):
        text = request.messages[-1]["content"]
        _meet(self.log, text)
        if text in ("flaky", "hang") and not (seen := Path(f"{self.log}.{text}")).exists():
            seen.touch()
            await asyncio.sleep(600 if text == "hang" else 0)
            raise TransientError("not just now")
        return Response(str(2 * int(text) + (int(text) % 3 == 0)) if text.isdigit() else text)


@attrs.frozen
class Heavy(Scorer):
    log: str = ""

    def traits(self):
        return ScorerTraits(runs_in="process")

    def score(self, attempt):
        _meet(self.log, attempt.text)
        return Score(attempt.text in attempt.sample.references, extracted=attempt.text)


@hookimpl
def bench_backends():
    return {"doubler": Doubler}


@hookimpl
def bench_scorers():
    return {"heavy": Heavy}
