"""A store that this version cannot use is refused, and never made worse."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from bench.testing import cli

PAGE = 4096


@pytest.fixture
def commands(command, sums, tmp_path):
    """Commands that read or write a store, which they find with a finished and a stopped run."""
    stopped = command(sums(60), "--price", "0,1000000")
    cli(*command(sums(60), "--name", "first"))
    cli(*stopped, "--max-cost", 30)
    return [
        ("runs",),
        ("show", "first", "--output", "json"),
        ("export", "first", tmp_path / "export.json"),
        ("rescore", "first"),
        (*stopped, "--cache"),
    ]


def contents(folder):
    # SQLite's index of the log holds no data, and even a reader rebuilds it.
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.name.endswith("-shm")}


@pytest.mark.parametrize("left_open", [False, True], ids=["closed", "killed"])
def test_a_store_from_a_newer_version_is_left_untouched(
    commands, server, store_file, tmp_path, left_open
):
    newer = tmp_path / "newer?#%20"
    with contextlib.closing(sqlite3.connect(store_file, isolation_level=None)) as db:
        db.executescript("ALTER TABLE runs ADD COLUMN more; PRAGMA user_version = 1000")
        if not left_open:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        ignore = None if left_open else shutil.ignore_patterns("*-wal", "*-shm")
        shutil.copytree(store_file.parent, newer, ignore=ignore)
    before, server.count = contents(newer), 0

    for arguments in commands:
        outcome = cli(*arguments, "--store", newer)

        assert outcome.exit_code == 2
        assert "from a newer bench" in outcome.stderr
        assert "Upgrade bench" in outcome.stderr
    assert (contents(newer), server.count) == (before, 0)


@pytest.fixture
def sound(commands, store_file):
    with contextlib.closing(sqlite3.connect(store_file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return store_file.read_bytes()


def store_of(content, folder):
    folder.mkdir()
    (folder / "runs.sqlite").write_bytes(content)
    return folder


@pytest.mark.parametrize(
    "damage",
    [lambda sound: b"Not a database.\n" * 99, lambda sound: sound[: len(sound) // 2]],
    ids=["overwritten", "cut short"],
)
def test_a_ruined_store_is_reported_and_kept(commands, sound, tmp_path, damage):
    folder = store_of(damage(sound), tmp_path / "ruined")

    for arguments in commands:
        outcome = cli(*arguments, "--store", folder)

        assert outcome.exit_code == 2
        assert str(Path(folder, "runs.sqlite")) in outcome.stderr
        assert "The file is damaged" in outcome.stderr
    assert (folder / "runs.sqlite").read_bytes() == damage(sound)


def test_any_lost_page_is_reported_or_does_no_harm(commands, sound, tmp_path):
    shown = cli(*commands[1]).stdout
    reported = set()

    for at in range(0, len(sound), PAGE):
        folder = store_of(sound[:at] + bytes(PAGE) + sound[at + PAGE :], tmp_path / str(at))
        for arguments in commands:
            outcome = cli(*arguments, "--store", folder)

            if outcome.exit_code:
                assert "The file is damaged" in outcome.stderr, outcome.stderr
                reported.add((arguments[0], outcome.exit_code))
            elif arguments[0] == "show":
                assert outcome.stdout == shown

    assert reported == {(arguments[0], 2) for arguments in commands}
