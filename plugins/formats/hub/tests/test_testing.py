"""`check_benchmark` must fail on each fault that it is there to find."""

import subprocess
import sys
from pathlib import Path

from bench_plugin_hub.testing import write_split

FAULTS = {
    "sound": "passes",
    "no-question": "the prompt lacks",
    "leak": "gives away",
    "unstable": "a second reading differs",
    "always-first": "nearly always",
    "bad-gold": "the gold gets",
    "excused": "its gold is not broken",
}


def test_each_fault_is_found(empty_mirror, monkeypatch):
    rows = [{"question": f"Which bird is number {n}?", "answer": "kiwi"} for n in range(20)]
    write_split(empty_mirror, "aviary/birds", "test", rows)
    plugin = str(Path(__file__).with_name("faulty_benchmarks.py"))
    # In a process of its own, so that these names never reach another test's registry.
    monkeypatch.setenv("BENCH_PLUGINS", plugin)
    done = subprocess.run([sys.executable, plugin, *FAULTS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for expected, said in zip(FAULTS.values(), done.stdout.splitlines(), strict=True):
        assert expected in said
