"""A full disk stops the run with a remedy, and the same command goes on once there is room."""

import shutil
import subprocess

import pytest

import bench
from bench.testing import cli

SAMPLES = 500
OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")
# Runs a command with a small disk at $2, and then copies what is on it to $3.
ON_TMPFS = """
mount -t tmpfs -o size="$1"k tmpfs "$2" || exit 99
disk=$2 copy=$3; shift 3
"$@"; status=$?
cp -a "$disk/." "$copy"; exit $status
"""


@pytest.fixture
def with_room_for(tmp_path, store_file, start):
    """Runs a command whose store has only so many kilobytes, and leaves that as the store."""
    (disk := tmp_path / "disk").mkdir()

    def tmpfs(kilobytes):
        return (*OWN_MOUNTS, "sh", "-c", ON_TMPFS, "sh", str(kilobytes), disk, store_file.parent)

    can_mount = shutil.which("unshare") and subprocess.run([*tmpfs(4), "true"]).returncode == 0

    def outcome(kilobytes, arguments):
        if can_mount:
            return start([*arguments, "--store", disk], tmpfs(kilobytes)).outcome()
        limit = f'ulimit -f {2 * kilobytes}; exec "$@"'
        return start(arguments, ("sh", "-c", limit, "sh")).outcome()

    return outcome


def check_explained(outcome):
    assert outcome.exit_code == 2, outcome.stderr
    assert "runs.sqlite: the store could not be used" in outcome.stderr
    assert "space" in outcome.stderr
    assert "Traceback" not in outcome.stderr


def test_a_disk_that_fills_part_way_loses_nothing_stored(
    with_room_for, server, command, sums, check_whole
):
    arguments = command(sums(SAMPLES), "--concurrency", 8)

    check_explained(with_room_for(700, arguments))

    (interrupted,) = bench.list_runs()
    assert 0 < interrupted.benchmarks[0].scored <= server.count < SAMPLES
    outcome = cli(*arguments)
    check_whole(outcome, SAMPLES)
    assert f"Resuming run {interrupted.id}" in outcome.stderr
    assert server.count <= SAMPLES + 2 * 8


@pytest.mark.parametrize("kilobytes", [4, 120])
def test_a_disk_too_small_for_the_samples_costs_no_request(
    with_room_for, server, command, sums, check_whole, kilobytes
):
    arguments = command(sums(SAMPLES), "--concurrency", 64)

    check_explained(with_room_for(kilobytes, arguments))

    assert (server.count, bench.list_runs()) == (0, [])
    check_whole(cli(*arguments), SAMPLES)
