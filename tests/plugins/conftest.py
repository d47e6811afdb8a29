"""Installed plugins that only a child process sees, so that no other test's registry is changed."""

import json
import os
import subprocess
import sys
import textwrap
import zipfile

import pytest

BUILD = "import flit_core.buildapi as flit, sys; print(flit.build_wheel(sys.argv[1]))"


class Site:
    """A folder of installed distributions, and a folder to work in."""

    def __init__(self, folder):
        self.folder = folder
        self._packages = folder / "site"
        self._packages.mkdir()

    def add(self, name, code):
        """Install a distribution of one module, which is its entry point."""
        module = name.replace("-", "_")
        (self._packages / f"{module}.py").write_text(textwrap.dedent(code))
        info = self._packages / f"{module}-2.5.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 2.5\n")
        # All share one entry point's name, which must not hide any of them.
        (info / "entry_points.txt").write_text(f"[bench]\nplugin = {module}\n")

    def install(self, project):
        """Build a project's wheel, and unpack it."""
        built = self.python("-c", BUILD, self.folder, cwd=project)
        assert built.returncode == 0, built.stderr
        with zipfile.ZipFile(self.folder / built.stdout.strip()) as wheel:
            wheel.extractall(self._packages)

    def python(self, *arguments, cwd=None, **variables):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=os.environ | {"PYTHONPATH": str(self._packages)} | variables,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def bench(self, *arguments, **variables):
        return self.python("-P", "-m", "bench", *arguments, **variables)

    def json(self, *arguments, **variables):
        done = self.bench(*arguments, "--output", "json", **variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def summary(self, *arguments, **variables):
        (benchmark,) = self.json(*arguments, **variables)["runs"][0]["benchmarks"]
        return benchmark

    def passes_tests(self, path):
        done = self.python(
            "-m", "pytest", "-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", path
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
