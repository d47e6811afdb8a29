"""The files of one data set, from the Hub or from a mirror. No script of theirs is ever run."""

from __future__ import annotations

import functools
import os
import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bench.plugin import BenchError
from bench_plugin_hub import _formats, _layout

__all__ = ["MIRROR_VARIABLE", "Repository", "mirror_folder", "open_repository"]

MIRROR_VARIABLE = "BENCH_HUB_MIRROR"


class Repository(ABC):
    """A data set at one revision. A file is fetched when it is first read."""

    changed_remedy: str
    """What to tell the user when the files are not as a benchmark expects."""

    def __init__(self, id: str, files: Collection[str], provenance: Mapping[str, Any]) -> None:
        self.id = id
        self.files = frozenset(files)
        self.provenance = {"id": id, **provenance}

    @abstractmethod
    def _fetch(self, file: str) -> Path: ...

    def path(self, file: str) -> Path:
        """Return where the file lies on this machine."""
        if file not in self.files:
            raise BenchError(f"it has no file {file}.", where=self.id, remedy=self.changed_remedy)
        return self._fetch(file)

    def configs(self) -> list[str]:
        """Return the configs that the data set's card declares."""
        return [config["config_name"] for config in self._card_configs]

    def rows(
        self, split: str, config: str | None = None, columns: Sequence[str] = ()
    ) -> Iterator[dict[str, Any]]:
        """Stream a split, fetching one file at a time. See `records` for `columns`."""
        try:
            files = _layout.split_files(self._card_configs, self.files, config, split)
        except LookupError as error:
            raise BenchError(error.args[0], where=self.id, remedy=self.changed_remedy) from None
        for file in files:
            yield from self.records(file, columns=columns)

    def records(
        self, file: str, member: str | None = None, *, columns: Sequence[str] = ()
    ) -> Iterator[dict[str, Any]]:
        """Stream the rows of a Parquet, JSON, JSON Lines, CSV or TSV file, or of one in a zip.

        With `columns`, those must be there and are the only ones kept. A name such as
        `document.summary` spares reading the rest of a nested Parquet column.
        """
        where = "/".join(filter(None, [self.id, file, member]))
        kept = list(dict.fromkeys(column.partition(".")[0] for column in columns))
        with self._open(file, member, where) as stream:
            for row in _formats.read(stream, member or file, columns):
                self.require(columns, row, where=where)
                yield {column: row[column] for column in kept} if kept else row

    def lines(self, file: str) -> Iterator[str]:
        """Stream a text file's lines without their ends. Only a line feed ends one."""
        with self._open(file, None, f"{self.id}/{file}") as stream:
            for line in stream:
                yield line.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")

    def require(self, columns: Sequence[str], row: Mapping[str, Any], *, where: str) -> None:
        """Raise `BenchError` if the row lacks any of the columns."""
        if missing := [name for name in columns if not _has(row, name)]:
            raise BenchError(
                f"its columns have changed: {', '.join(map(repr, missing))} not found "
                f"among {', '.join(map(repr, row))}.",
                where=where,
                remedy=self.changed_remedy,
            )

    @functools.cached_property
    def _card_configs(self) -> list[dict[str, Any]]:
        if "README.md" not in self.files:
            return []
        with self._open("README.md", None, f"{self.id}/README.md") as stream:
            return _layout.card_configs(stream.read().decode("utf-8-sig"))

    @contextmanager
    def _open(self, file: str, member: str | None, where: str) -> Iterator[IO[bytes]]:
        path = self.path(file)
        try:
            if member is None:
                with path.open("rb") as stream:
                    yield stream
                return
            with zipfile.ZipFile(path) as archive:
                if member not in archive.namelist():
                    raise BenchError(
                        f"{file} holds no {member}.", where=self.id, remedy=self.changed_remedy
                    )
                with archive.open(member) as stream:
                    yield stream
        except _formats.UNREADABLE as error:
            raise BenchError(
                f"it cannot be read: {error}",
                where=where,
                remedy=f"Delete {path} and fetch it again; a copy by git needs `git lfs pull`.",
            ) from error


def _has(row: Any, column: str) -> bool:
    name, _, inner = column.partition(".")
    if not isinstance(row, Mapping):
        return True
    return name in row and (not inner or _has(row[name], inner))


class _Mirror(Repository):
    def __init__(self, id: str, revision: str | None, folder: Path) -> None:
        files = [
            Path(parent, name).relative_to(folder).as_posix()
            for parent, names in _visible(folder)
            for name in names
        ]
        # A folder has no revisions, so the run must not claim the pinned one.
        super().__init__(id, files, {"revision": None, "mirror": str(folder)})
        self._folder = folder
        self.changed_remedy = f"Refresh the mirror: {_download_command(id, revision, folder)}"

    def _fetch(self, file: str) -> Path:
        return self._folder / file


def _visible(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield parent, names


def _download_command(id: str, revision: str | None, folder: Path) -> str:
    import shlex

    pin = ["--revision", revision] if revision else []
    return shlex.join(
        ["hf", "download", id, "--repo-type", "dataset", *pin, "--local-dir", str(folder)]
    )


def mirror_folder(id: str, revision: str | None = None) -> Path | None:
    """Return the data set's folder in the mirror, or `None` if no mirror is set."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", id):
        raise BenchError(
            f"{id!r} is not the id of a data set on the Hub.",
            remedy="Write hub:owner/name, or hub:owner/name:config.",
        )
    root = os.environ.get(MIRROR_VARIABLE)
    if not root:
        return None
    folder = Path(root).expanduser().absolute() / id
    if not folder.is_dir():
        raise BenchError(
            f"{id} is not in the mirror: there is no folder {folder}.",
            where=MIRROR_VARIABLE,
            remedy=f"Unset {MIRROR_VARIABLE}, or fetch it where the Hub can be reached: "
            f"{_download_command(id, revision, folder)}",
        )
    return folder


def open_repository(id: str, revision: str | None = None) -> Repository:
    """Open `owner/name` in `BENCH_HUB_MIRROR` if that is set, or else on the Hub."""
    if folder := mirror_folder(id, revision):
        return _Mirror(id, revision, folder)
    from bench_plugin_hub._online import HubRepository

    return HubRepository(id, revision)
