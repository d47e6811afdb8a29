"""A list on disk, so that a source is read once and walked many times in flat memory."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterator
from typing import Generic, TypeVar

from bench._errors import BenchError

T = TypeVar("T")

_CHUNK_BYTES = 1 << 18


class Spool(Generic[T]):
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(max_size=4 << 20)  # noqa: SIM115
        self._chunks: list[tuple[int, int]] = []
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0
        self._count = 0

    def append(self, item: T) -> None:
        packed = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._waiting.append(packed)
        self._waiting_bytes += len(packed)
        self._count += 1
        if self._waiting_bytes > _CHUNK_BYTES:
            chunk = pickle.dumps(self._waiting, pickle.HIGHEST_PROTOCOL)
            try:
                self._chunks.append((self._file.seek(0, 2), len(chunk)))
                self._file.write(chunk)
                self._file.flush()
            except OSError as error:
                raise BenchError(
                    f"a temporary file could not be written: {error.strerror}.",
                    where=tempfile.gettempdir(),
                    remedy="Free some space there, or set TMPDIR to another folder.",
                ) from error
            self._waiting, self._waiting_bytes = [], 0

    def __iter__(self) -> Iterator[T]:
        # Only what this process has just pickled is ever unpickled.
        for offset, size in self._chunks:
            self._file.seek(offset)
            yield from map(pickle.loads, pickle.loads(self._file.read(size)))  # noqa: S301
        yield from map(pickle.loads, self._waiting)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        self._file.close()
