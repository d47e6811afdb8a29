"""Each tool against a fake server: flat out, behind a slow model, and on one sample."""

import math
from functools import partial

from environments import AIOHTTP, INSPECT, LM_EVAL, script, tool
from measuring import BENCH, Invalid, bench, expect, measure, median_of
from sums import run_arguments, true_score, write_sums
from tables import table, targets

from bench.testing import FakeServer

_LM_EVAL = f"lm-eval {LM_EVAL}, Python API"
_INSPECT = f"inspect-ai {INSPECT}"
_BARE = f"aiohttp {AIOHTTP} alone"
_CLIENTS = {
    _LM_EVAL: script("lm-eval-api", "lm_eval_served.py"),
    _INSPECT: script("inspect-ai", "inspect_served.py"),
    _BARE: script("aiohttp", "bare_client.py"),
}


def _ask(name, samples, concurrency, latency=0.0):
    path, score = write_sums("sums.jsonl", samples), true_score(samples)
    server = FakeServer(latency=latency, record=False)
    with server.in_own_process():
        if name == "bench":
            run = bench(*run_arguments(path, server, concurrency), samples=samples, score=score)
        else:
            run = measure(*_CLIENTS[name], path, server.url, concurrency, limit=240)
            expect(f"The score of {name}", float(run.stdout.split()[-1]), score)
    expect(f"The number of requests from {name}", server.count, samples)
    return run


def _race(samples, concurrency, latency, quick):
    """Print every tool's figures. Return bench's run, and each tool's samples a second."""
    # At full size inspect-ai would take longer than all the other benchmarks together.
    fewer = min(samples, 100 if quick else 1024)
    repeats = 1 if quick else 3
    plan = {
        "bench": (samples, repeats),
        _LM_EVAL: (samples, 1),
        _INSPECT: (fewer, 1),
        _BARE: (samples, repeats),
    }
    runs, rates, rows = {}, {}, []
    for name, (count, times) in plan.items():
        run = runs[name] = median_of(times, partial(_ask, name, count, concurrency, latency))
        rates[name] = count / run.seconds
        figures = [f"{run.seconds:.2f}", f"{rates[name]:,.0f}"]
        costs = [f"{run.cpu_seconds / count * 1e3:.2f}", f"{run.peak_mb:.0f}"]
        rows.append([name, f"{count:,}", times, *figures, *costs])
    table(["Tool", "Samples", "Runs", "Seconds", "Samples/s", "CPU ms a sample", "Peak MB"], rows)
    return runs["bench"], rates


def throughput(quick):
    samples = 2000 if quick else 20_000
    print("No latency, concurrency 64.")
    run, rates = _race(samples, 64, 0.0, quick)
    lead = rates["bench"] / max(rates[_LM_EVAL], rates[_INSPECT])
    cpu = run.cpu_seconds / samples * 1e3
    targets(
        ("Twice the samples/s of the fastest peer", f"{lead:.2f} times", lead >= 2),
        ("At most 0.4 ms of CPU a sample", f"{cpu:.3f} ms", cpu <= 0.4),
    )


def latency(quick):
    samples = 500 if quick else 5000
    print("200 ms of latency, concurrency 256.")
    run, _ = _race(samples, 256, 0.2, quick)
    ideal = math.ceil(samples / 256) * 0.2
    ratio = run.seconds / ideal
    targets((f"Within 1.2 times the ideal {ideal:.1f} s", f"{ratio:.2f} times", ratio <= 1.2))


def _help(command):
    run = measure(command, "--help")
    if "usage:" not in run.stdout.lower():
        raise Invalid(f"`{command} --help` printed no help.")
    return run


def startup(quick):
    commands = {
        "bench": BENCH,
        _LM_EVAL: tool("lm-eval-api", "lm-eval"),
        _INSPECT: tool("inspect-ai", "inspect"),
    }
    seconds, rows = {}, []
    for name, command in commands.items():
        times = (3 if quick else 11) if name == "bench" else (1 if quick else 3)
        attempts = partial(_help, command), partial(_ask, name, 1, 1)
        seconds[name] = [median_of(times, attempt).seconds for attempt in attempts]
        rows.append([name, times, *(f"{each:.2f}" for each in seconds[name])])
    print("Every plugin is installed.")
    table(["Tool", "Runs", "`--help`, s", "One sample, s"], rows)
    helping, running = seconds["bench"]
    targets(
        ("`bench --help` in 0.2 s", f"{helping:.3f} s", helping <= 0.2),
        ("A one-sample run in 0.6 s", f"{running:.3f} s", running <= 0.6),
    )
