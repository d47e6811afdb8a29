"""Text files, whatever their compression, encoding and line ends."""

from __future__ import annotations

import contextlib
import functools
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, Self, TextIO, cast

from attrs import frozen

from bench import BenchError
from bench.plugin import Export, SourceFile
from bench_plugin_files import limits
from bench_plugin_files._encoding import NAME_IT, WESTERN, evident_encoding, find_encoding

_HEAD_BYTES = 2**16
_OPENING_FENCE = r"\A(\s*)```\w*[ \t]*(?=\n)"


@contextlib.contextmanager
def _unpacked(file: SourceFile) -> Iterator[BinaryIO]:
    import zlib

    try:
        with file.path.open("rb") as stream:
            if stream.peek(2).startswith(b"\x1f\x8b"):
                import gzip

                with gzip.GzipFile(fileobj=stream) as inner:
                    yield cast("BinaryIO", inner)
            else:
                yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise BenchError(
            f"could not be read: {getattr(error, 'strerror', None) or error}.",
            where=file.name,
            remedy="Check its path and permissions, and that it was copied whole.",
        ) from error


def _chunks(file: SourceFile) -> Iterator[bytes]:
    with _unpacked(file) as stream:
        packed, unpacked = file.path.stat().st_size, 0
        while chunk := stream.read(2**18):
            unpacked += len(chunk)
            limits.check_unpacked(unpacked, packed=packed, where=file.name)
            yield chunk


def _unfenced(text: str) -> str:
    """Blank the code fence that comes along when data is copied from a chat."""
    text, fenced = re.subn(_OPENING_FENCE, r"\1", text)
    return text.rstrip().removesuffix("\n```") + "\n" if fenced else text


def head(file: SourceFile) -> str:
    """Return the first 64 KiB as text, roughly decoded, or nothing if it is not text."""
    return _unfenced(_head(file))


def _head(file: SourceFile) -> str:
    try:
        with _unpacked(file) as stream:
            start = stream.read(_HEAD_BYTES)
    except BenchError:
        return ""
    text = start.decode(evident_encoding(start) or "utf-8", "replace")
    return "" if "\0" in text[:512] else text.replace("\r\n", "\n").replace("\r", "\n")


@frozen
class TextFile:
    """A file that is known to decode. Its lines all end in a line feed, however they were saved."""

    file: SourceFile
    encoding: str
    notes: tuple[str, ...] = ()

    @classmethod
    def check(cls, file: SourceFile, encoding: str | None = None) -> Self:
        """Go through the bytes once, so that no row is read in an encoding that fails later."""
        found = find_encoding(lambda: _chunks(file), file.name, encoding)
        if found != WESTERN or encoding:
            return cls(file, found)
        note = f"{file.name} is not UTF-8, and was read as Windows-1252. Do accents look wrong? "
        return cls(file, found, (note + NAME_IT,))

    @property
    def name(self) -> str:
        return self.file.name

    @contextlib.contextmanager
    def open(self) -> Iterator[TextIO]:
        with _unpacked(self.file) as raw, io.TextIOWrapper(raw, self.encoding) as stream:
            fenced = re.match(_OPENING_FENCE, _head(self.file))
            yield io.StringIO(_unfenced(stream.read())) if fenced else stream

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line with its number."""
        longest = limits.MAX_ROW_CHARACTERS
        with self.open() as stream:
            for entry in enumerate(iter(functools.partial(stream.readline, longest + 1), ""), 1):
                if len(entry[1]) > longest:
                    raise limits.row_too_large(f"{self.name}:{entry[0]}")
                yield entry


@contextlib.contextmanager
def text_output(export: Export) -> Iterator[TextIO]:
    """Write UTF-8 to an export, through gzip if its name ends in `.gz`."""
    with contextlib.ExitStack() as stack:
        raw = export.stream
        if export.name.lower().endswith(".gz"):
            import gzip

            # No name and no time, so that the same rows give the same bytes.
            packer = gzip.GzipFile("", "wb", compresslevel=6, fileobj=raw, mtime=0)
            raw = cast("BinaryIO", stack.enter_context(packer))
        # Half of a surrogate pair has no UTF-8 form; written thus, it is a valid JSON escape.
        stream = io.TextIOWrapper(raw, "utf-8", errors="backslashreplace", newline="")
        try:
            yield stream
        finally:
            stream.detach()
