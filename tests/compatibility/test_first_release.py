"""What the first release stored still opens whole, and what it made public is still there.

The files in release-1/ were written by that release. Never edit or remake them.
"""

import importlib
import inspect
import json
import shutil
from pathlib import Path

import pytest

import bench
from bench.plugin import SETTING_NAMES
from bench.testing import cli

RELEASE = Path(__file__).parent / "release-1"
SURFACE = json.loads((RELEASE / "surface.json").read_text())


@pytest.fixture
def store(tmp_path, monkeypatch):
    """A copy, since opening may migrate it."""
    monkeypatch.setenv("BENCH_STORE", str(shutil.copytree(RELEASE / "store", tmp_path / "store")))


def holds(whole, part):
    """Whether all of `part` is in `whole`, which may have gained keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == (pytest.approx(part) if isinstance(part, float) else part)


@pytest.mark.parametrize("name", ["base", "judged", "stopped"])
def test_stored_runs_read_as_they_did(store, name):
    shown = cli("show", name, "--all", "--output", "json").json

    assert holds(shown, json.loads((RELEASE / f"shown-{name}.json").read_text()))


def test_stored_replies_can_be_rescored_and_compared(store):
    again = bench.rescore("base").runs[0]

    (found,) = bench.compare("base", again).comparison.benchmarks
    assert (found.paired, found.base_score, found.delta) == (4, 0.75, 0)


def test_a_stopped_run_can_be_finished(store, server, monkeypatch, only):
    """Its endpoint is a name that never resolves, reached through the fake server as a proxy."""
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    assert bench.open_run("stopped").benchmarks[0].pending == 2

    outcome = cli("run", "--resume", "stopped", "--output", "json")

    assert (only(outcome)["scored"], only(outcome)["score"], server.count) == (4, 1, 2)


@pytest.mark.parametrize("export", ["bare.json", "with-text.json"])
def test_exports_serve_as_baselines(store, export):
    (found,) = bench.compare(RELEASE / export, "judged").comparison.benchmarks

    assert (found.paired, found.base_score, found.wins, found.losses) == (4, 0.75, 1, 0)


def test_a_model_folder_evaluates_with_its_edits(tmp_path, server):
    folder = shutil.copytree(RELEASE / "model", tmp_path / "model")

    outcome = cli("evaluate", folder, "--base-url", server.url, "--output", "json")

    assert [b["scored"] for b in outcome.json["runs"][0]["benchmarks"]] == [1, 2]
    assert any("An edit of the user" in body["messages"][0]["content"] for body in server.requests)


@pytest.mark.parametrize("module", SURFACE["python"])
def test_public_names_keep_their_parameters(module):
    for name, parameters in SURFACE["python"][module].items():
        found = getattr(importlib.import_module(module), name)
        assert not parameters or set(parameters) <= set(inspect.signature(found).parameters), name


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_commands_keep_their_flags(command):
    described = cli(*command.split(), "--help").stdout.replace(",", " ").split()

    assert set(SURFACE["flags"][command]) <= set(described)


def test_settings_and_hooks_keep_their_names():
    manual = (RELEASE.parents[2] / "docs/plugins.md").read_text()

    assert set(SURFACE["settings"]) <= set(SETTING_NAMES)
    assert [hook for hook in SURFACE["hooks"] if f"`{hook}(" not in manual] == []
