"""Putting a report in front of the user."""

from __future__ import annotations

import tempfile
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import bench


def write_temporary(runs: Sequence[str], store: str | None) -> Path:
    """Write the report in a folder that only this user can read. It outlives the command."""
    report = bench.report(*runs, store=store)
    path = Path(tempfile.mkdtemp(prefix="bench-")).absolute() / "report.html"
    report.save(path)
    return path


def open_in_browser(path: Path) -> bool:
    try:
        return webbrowser.open(path.as_uri())
    except (webbrowser.Error, OSError):
        return False
