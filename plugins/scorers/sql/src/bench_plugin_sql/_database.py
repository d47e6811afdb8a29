"""Running an untrusted query on a SQLite file, which it can only read."""

from __future__ import annotations

import contextlib
import sqlite3
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from bench.plugin import BenchError, SampleError

Rows: TypeAlias = list[tuple[Any, ...]]

_VALUE_BYTES = 32 * 2**20
_RESULT_BYTES = 256 * 2**20
# Full-text tables use the first two themselves. Other pragmas can change the whole process.
_PRAGMAS = ("data_version", "page_size", "table_info", "table_xinfo", "foreign_key_list")
_FAULTS_OF_THE_FILE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
)


class QueryError(Exception):
    """The query itself is at fault."""


def locate(db: Any, folders: Sequence[str]) -> Path:
    if not isinstance(db, str):
        raise BenchError(f"db must be the path of a SQLite file; got {db!r}.")
    places = dict.fromkeys(Path(folder, Path(db).expanduser()).absolute() for folder in folders)
    for place in places:
        if place.is_file():
            return place
    raise BenchError(
        f"there is no database at {' or '.join(map(str, places))}.",
        remedy="Mend the row's db, or pass --scorer-option folders=DIR.",
    )


def schema(path: Path) -> list[str]:
    listing = (
        "SELECT sql FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND substr(name, 1, 7) != 'sqlite_'"
    )
    with _connected(path) as connection:
        return [statement for (statement,) in connection.execute(listing)]


def compile_query(path: Path, sql: str) -> None:
    """Raise `QueryError` if the query does not suit the database, without running it."""
    with _connected(path) as connection:
        connection.execute(f"EXPLAIN {sql}")


def run(path: Path, sql: str, *, cpu_seconds: float, max_rows: int) -> Rows:
    """Return the rows, or `max_rows` and one more if there are too many."""
    deadline = time.thread_time() + cpu_seconds
    rows: Rows = []
    size = 0
    with _connected(path) as connection:
        connection.set_progress_handler(lambda: time.thread_time() > deadline, 1000)
        for row in connection.execute(sql):
            rows.append(row)
            size += sum(map(sys.getsizeof, row))
            if size > _RESULT_BYTES:
                raise QueryError(f"its result is larger than {_RESULT_BYTES // 2**20} MB")
            if len(rows) > max_rows:
                break
    return rows


@contextlib.contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{path.as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.text_factory = lambda data: data.decode(errors="backslashreplace")
            connection.execute("PRAGMA query_only = ON")
            connection.execute("SELECT 1 FROM sqlite_master LIMIT 0")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _VALUE_BYTES)
            connection.set_authorizer(_authorise)
            yield connection
    except (sqlite3.Error, ValueError, MemoryError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _FAULTS_OF_THE_FILE:
            raise SampleError(f"the database {path} cannot be read: {error}.") from error
        late = code == sqlite3.SQLITE_INTERRUPT
        raise QueryError("it ran out of time" if late else str(error).rstrip(".")) from error


def _authorise(action: int, first: str | None, *_: object) -> int:
    # A read-only connection could still read or write other files through ATTACH and VACUUM INTO.
    attaches = action == sqlite3.SQLITE_ATTACH
    configures = action == sqlite3.SQLITE_PRAGMA and first not in _PRAGMAS
    return sqlite3.SQLITE_DENY if attaches or configures else sqlite3.SQLITE_OK
