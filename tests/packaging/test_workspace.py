"""The distributions keep in step: one version, set by one command, and pinned between them."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FILES = [
    file.relative_to(ROOT)
    for pattern in ("", "core/", "plugins/*/*/")
    for file in ROOT.glob(f"{pattern}pyproject.toml")
]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def texts(root):
    return {file: (root / file).read_text("utf-8") for file in FILES}


@pytest.fixture
def set_version(tmp_path):
    for file in (*FILES, "scripts/set_version.py"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tmp_path / file)
    command = [sys.executable, tmp_path / "scripts/set_version.py"]
    return lambda version: subprocess.run([*command, version], capture_output=True, text=True)


def test_every_distribution_is_at_one_version_and_pins_its_siblings(set_version):
    said = set_version(VERSION).stdout
    assert said == "Changed 0 files.\n", f"run: python scripts/set_version.py {VERSION}"


def test_a_new_version_reaches_every_version_and_pin_and_nothing_else(set_version, tmp_path):
    assert set_version("77.1rc1").returncode == 0
    for file, text in texts(tmp_path).items():
        project = tomllib.loads(text)["project"]
        assert project["version"] == "77.1rc1"
        for requirement in project.get("dependencies", []):
            assert requirement.endswith("==77.1rc1") == requirement.startswith("bench-"), file
    set_version(VERSION)
    assert texts(tmp_path) == texts(ROOT)


def test_a_bad_version_changes_nothing(set_version, tmp_path):
    done = set_version("soon")
    assert (done.returncode, "'soon'" in done.stderr) == (2, True)
    assert texts(tmp_path) == texts(ROOT)


def test_uv_is_told_of_every_member_so_that_it_asks_no_index_for_one():
    root = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    names = {tomllib.loads(text)["project"]["name"] for text in texts(ROOT).values()}
    members = names - {root["project"]["name"]}
    assert root["tool"]["uv"]["sources"] == {name: {"workspace": True} for name in members}
