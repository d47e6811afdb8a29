"""A plugin with a benchmark for each fault. Run as a script, it checks those that are named."""

import itertools
import sys

from attrs import evolve

from bench import hookimpl
from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, as_datasets
from bench_plugin_hub.testing import check_benchmark

COUNTER = itertools.count()


def sound(row, part):
    answer = row["answer"]
    yield Sample(
        input={"question": row["question"]}, expected_output=answer, extra={"hint": answer}
    )


def unstable(row, part):
    return (evolve(sample, id=str(next(COUNTER))) for sample in sound(row, part))


def always_first(row, part):
    yield Sample(input={"question": row["question"]}, choices=["kiwi", "emu"], expected_output="A")


@hookimpl
def bench_datasets():
    base = Benchmark(
        name="sound",
        family="",
        description="",
        licence="",
        citation="",
        size=None,
        repo="aviary/birds",
        columns=("question", "answer"),
        samples=sound,
        template="{{question}}",
        max_tokens=5,
        scorer="qa",
        metric="accuracy",
    )
    return as_datasets(
        base,
        evolve(base, name="no-question", template="Name a bird."),
        evolve(base, name="leak", template="{{question}} {{hint}}"),
        evolve(base, name="unstable", samples=unstable),
        evolve(base, name="always-first", samples=always_first, scorer="multiple_choice"),
        evolve(base, name="bad-gold"),
        evolve(base, name="excused"),
    )


if __name__ == "__main__":
    arguments = {"bad-gold": {"gold": lambda sample: "emu"}, "excused": {"broken": ["test-3"]}}
    for name in sys.argv[1:]:
        try:
            check_benchmark(name, **arguments.get(name, {}))
            print("passes")
        except AssertionError as error:
            print(error)
