"""Whether memory, and time a sample, stay flat as a run grows tenfold."""

import contextlib
from pathlib import Path

from measuring import BENCH, Invalid, bench, empty_folder, expect, measure
from sums import run_arguments, true_score, write_sums
from tables import table, targets

from bench.testing import FakeServer

_CONCURRENCY = 64


class Tripwire:
    """Makes a file after so many requests, as the server's own count only comes back at its end."""

    def __init__(self, requests, path):
        self.left, self.path, self.reply = requests, path, FakeServer().reply

    def __call__(self, request):
        self.left -= 1
        if self.left == 0:
            self.path.touch()
        return self.reply(request)


def _run_and_resume(count):
    path, half_way = write_sums("sums.jsonl", count), Path("half-way").resolve()
    server = FakeServer(Tripwire(count // 2, half_way), record=False)
    with contextlib.ExitStack() as stack:
        # From here, the server's process can import the tripwire.
        with contextlib.chdir(Path(__file__).parent):
            stack.enter_context(server.in_own_process())
        arguments = run_arguments(path, server, _CONCURRENCY)
        killed = measure(BENCH, *arguments, limit=1800, kill_when=half_way.exists)
        resumed = bench(*arguments, samples=count, score=true_score(count), limit=1800)
    if not count <= server.count <= count + 2 * _CONCURRENCY:
        raise Invalid(f"The run and its resumption sent {server.count} requests for {count}.")
    return killed, resumed


def _steps(count):
    """Return each step's measurement, and the number of samples that it dealt with."""
    killed, resumed = _run_and_resume(count)
    asked = resumed.json["runs"][0]["id"]

    recorded = write_sums("recorded/sums.jsonl", count, recorded=True)
    scored = bench("score", recorded, "--task-type", "qa", samples=count, score=0.8)

    compared = measure(BENCH, "compare", asked, scored.json["runs"][0]["id"], "--output", "json")
    (comparison,) = compared.json["benchmarks"]
    for figure, wanted in {"paired": count, "wins": 0, "losses": count // 10}.items():
        expect(f"The comparison's `{figure}`", comparison[figure], wanted)

    exported = measure(BENCH, "export", asked, "baseline.jsonl")
    with Path("baseline.jsonl").open("rb") as lines:
        # The first and the last line are about the run.
        expect("The number of exported samples", sum(1 for _ in lines) - 2, count)

    return {
        "`run`, killed half way": (killed, count // 2),
        "The same command, resuming": (resumed, count // 2),
        "`score`, to make a second run": (scored, count),
        "`compare`": (compared, count),
        "`export`": (exported, count),
    }


def million(quick):
    sizes = (2000, 20_000) if quick else (100_000, 1_000_000)
    measured = []
    for count in sizes:
        with empty_folder():
            measured.append(_steps(count))
    rows, growth = [], []
    for step in measured[0]:
        runs = [steps[step] for steps in measured]
        small, large = (run.seconds / samples * 1e6 for run, samples in runs)
        growth.append(large / small)
        memory = [f"{run.peak_mb:.0f}" for run, _ in runs]
        rows.append([step, f"{small:.1f}", f"{large:.1f}", f"{large / small:.2f}", *memory])
    print(f"No latency, concurrency {_CONCURRENCY}; each step is run once.")
    times, peaks = ([f"{what} at {n:,}" for n in sizes] for what in ("µs a sample", "Peak MB"))
    table(["Step", *times, "Ratio", *peaks], rows)
    peak, worst = max(run.peak_mb for run, _ in measured[1].values()), max(growth)
    targets(
        ("Under 200 MB", f"{peak:.0f} MB at most", peak < 200),
        (
            f"Time a sample within 1.2 times that at {sizes[0]:,}",
            f"{worst:.2f} at most",
            worst <= 1.2,
        ),
    )
