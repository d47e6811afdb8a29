"""Checks the benchmarks against the live Hub: `nox -s hub [-- NAME[:CONFIG] ...]`.

All of them are a download of several gigabytes, and the gated ones need HF_TOKEN.
"""

import sys

from table import declared

import bench
from bench.plugin import render_prompt


def count(name, **settings):
    total = 0
    for sample in bench.load_samples(name, **settings):
        render_prompt(sample)
        total += 1
    return total


def check(name, benchmark):
    """Return how many samples there are. Loading checks their columns, ids and references."""
    suffix = name.partition(":")[2]
    chosen = benchmark.variant(suffix)
    method = "generate" if chosen.generates else "loglikelihood"
    found = count(name, method=method)
    if not suffix and benchmark.size not in (None, found):
        raise bench.BenchError(f"it has {found:,} samples, but declares {benchmark.size:,}.")
    if chosen.shot_split:
        count(name, method=method, shots=1, limit=1)
    return found


def main(names):
    benchmarks = {benchmark.name: benchmark for benchmark in declared()}
    if unknown := [name for name in names if name.partition(":")[0] not in benchmarks]:
        return f"No benchmark is named {unknown[0]}. There are: {', '.join(benchmarks)}."
    failed = []
    for name in names or benchmarks:
        try:
            outcome = f"{check(name, benchmarks[name.partition(':')[0]]):,} samples"
        except bench.BenchError as error:
            outcome = f"FAILED: {error}"
            failed.append(name)
        print(f"{name:20}{outcome}", flush=True)
    return f"Failed: {', '.join(failed)}." if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
