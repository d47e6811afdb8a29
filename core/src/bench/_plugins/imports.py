"""Importing the user's own code, named on the command line."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from bench._errors import BenchError


def import_target(target: str) -> ModuleType:
    """Import a Python file, or a module from the path or the working folder, once."""
    path = Path(target)
    is_file = path.suffix == ".py"
    if is_file and not path.is_file():
        raise BenchError("no such file.", where=target, remedy="Check the path.")
    folder = str(path.resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        # Last, so that a user's `json.py` cannot replace a library that bench needs.
        sys.path.append(folder)
    try:
        return _import_file(path.resolve()) if is_file else importlib.import_module(target)
    except BenchError:
        raise
    except (Exception, SystemExit) as error:
        raise BenchError(
            f"could not be imported: {type(error).__name__}: {error}",
            where=target,
            remedy="Run it with Python to see the whole traceback.",
        ) from error


def _import_file(path: Path) -> ModuleType:
    name = path.stem
    while (loaded := sys.modules.get(name)) or _names_another_module(name, path):
        if loaded and getattr(loaded, "__file__", None) == str(path):
            return loaded
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # From the source: cached bytecode misses an edit within the second that keeps the size.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _names_another_module(name: str, path: Path) -> bool:
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    return spec is not None and spec.origin != str(path)
