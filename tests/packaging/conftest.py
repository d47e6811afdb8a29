"""A copy of the working tree, its wheels, and empty environments to install them into."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.testing import FakeServer

ROOT = Path(__file__).resolve().parents[2]
UV = shutil.which(
    "uv", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
)
INHERITED = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("BENCH_", "PYTHON", "VIRTUAL_ENV", "GIT_", "OPENAI_", "PYTEST_"))
}


def call(*command, cwd, status=0, **variables):
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=INHERITED | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == status, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done


class Environment:
    """A virtual environment outside the checkout, with a folder to work in."""

    def __init__(self, folder, constraints, bytecode):
        self.folder = folder
        self.bin = folder / "venv/bin"
        self._constraints, self._bytecode = constraints, bytecode

    def run(self, program, *arguments, status=0, **variables):
        """Run one of its programs, or another by its whole path."""
        path = os.pathsep.join([str(self.bin), str(Path(UV).parent), *os.get_exec_path()])
        variables = {"PYTHONPYCACHEPREFIX": self._bytecode, "PATH": path} | variables
        return call(self.bin / program, *arguments, cwd=self.folder, status=status, **variables)

    def uv(self, *arguments, **variables):
        return self.run(UV, *arguments, "--python", sys.executable, **variables)

    def create(self, *, pip=None):
        """Empty it. `pip` is `bundled` for the one that comes with Python, or `newest`."""
        if pip == "bundled":
            self.run(sys.executable, "-m", "venv", "--clear", "venv")
        else:
            self.uv("venv", "--clear", "venv", *(["--seed"] if pip else []))
        return self

    def add(self, *requirements):
        """Install with uv, which takes our own distributions from the wheels just built."""
        self.run(
            UV, "pip", "install", "-p", self.bin / "python", "-c", self._constraints, *requirements
        )
        return self

    def pip_install(self, *arguments):
        return self.run("python", "-m", "pip", "install", "--no-compile", *arguments)

    def scores(self, *arguments, server=None, **variables):
        """Run a source against a fake server. Return the number scored, and the score."""
        with server or FakeServer() as running:
            model = ("--model", "openai:fake", "--base-url", running.url)
            done = self.run("bench", "run", *arguments, *model, "--output", "json", **variables)
        (benchmark,) = json.loads(done.stdout)["runs"][0]["benchmarks"]
        return benchmark["scored"], benchmark["score"]

    def plugins(self):
        listing = json.loads(self.run("bench", "plugins", "--output", "json").stdout)
        assert (listing["failed"], listing["conflicts"]) == ([], [])
        return {plugin["distribution"] for plugin in listing["plugins"]}


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A git repository whose one commit holds the working tree as it is, committed or not."""
    copy = tmp_path_factory.mktemp("source")
    listed = call("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).stdout
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "--all"], [*author, "commit", "-m", "Copy the working tree"]):
        call("git", *step, cwd=copy, GIT_CONFIG_GLOBAL=os.devnull)
    return copy


@pytest.fixture(scope="session")
def dist(source, tmp_path_factory):
    """The folder that `nox -s build` would fill."""
    assert UV, "these tests need uv"
    folder = tmp_path_factory.mktemp("dist")
    build = ("build", "--all-packages", "--wheel", "--python", sys.executable)
    call(UV, *build, "--out-dir", folder, cwd=source)
    return folder


@pytest.fixture(scope="session")
def wheels(dist):
    """Each wheel's path, by its distribution's name."""
    return {path.name.partition("-")[0].replace("_", "-"): path for path in dist.glob("*.whl")}


@pytest.fixture(scope="session")
def new_environment(wheels, tmp_path_factory):
    common = tmp_path_factory.mktemp("common")
    constraints = common / "wheels.txt"
    constraints.write_text("".join(f"{name} @ {path.as_uri()}\n" for name, path in wheels.items()))
    return lambda: Environment(tmp_path_factory.mktemp("user"), constraints, common / "bytecode")


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    """A file on which the fake server scores 0.75: the last reference is wrong."""
    path = tmp_path_factory.mktemp("data") / "sums.csv"
    rows = "".join(f"What is {n} + 10?,{right},qa\n" for n, right in enumerate([10, 11, 12, 99]))
    path.write_text(f"input,expected_output,task_type\n{rows}")
    return path
