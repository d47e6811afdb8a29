"""Scores a number by how near it is to the reference."""

from bench import hookimpl


@hookimpl
def bench_scorers() -> dict[str, type]:
    from bench_plugin_tolerance._scorer import Tolerance

    return {"tolerance": Tolerance}
