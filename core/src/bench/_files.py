"""Replacing a file so that a reader, or a crash, never meets half of it."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from bench._errors import BenchError


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes replace the file only if the block ends without an error."""
    # Resolved, so that a link is written through and not replaced.
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            with Path(path).open("wb") as stream:
                yield stream
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise BenchError(
            f"could not be written: {error.strerror or error}.",
            where=os.fspath(path),
            remedy="Check the folder, its permissions and the free space. Nothing was changed.",
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
