"""`bench view`, in a process of its own, since Python looks for browsers only once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench.testing import cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would open the real browser")


@pytest.fixture
def view(tmp_path):
    store = tmp_path / "store"
    row = {"input": "q", "expected_output": "a", "output": "a"}
    bench.score([row], task_type="contains", name="the-run", store=store)

    def run(**variables):
        command = [sys.executable, "-m", "bench", "view", "--store", store]
        variables |= {"PATH": "", "TMPDIR": str(tmp_path)}
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=True)

    return run


def test_the_last_run_is_handed_to_the_browser(view, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.opened"\n')
    browser.chmod(0o700)
    done = view(BROWSER=os.fspath(browser))
    path = Path(done.stdout.strip())
    assert (tmp_path / "browser.opened").read_text() == path.as_uri()
    assert "the-run" in path.read_text(encoding="utf-8")
    assert path.parent.stat().st_mode & 0o077 == 0
    assert not done.stderr


def test_without_a_browser_the_path_is_still_given(view):
    done = view()
    assert Path(done.stdout.strip()).is_file()
    assert "No browser" in done.stderr


def test_an_unknown_run_is_bad_input():
    outcome = cli("view", "nothing")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "no run" in outcome.stderr
