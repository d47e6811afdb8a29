"""Telling how a file's text is encoded."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable

from bench import BenchError

Chunks = Callable[[], Iterable[bytes]]

# UTF-32 comes first, because its little-endian mark opens with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
WESTERN = "cp1252"
NAME_IT = "Save it as UTF-8, or name its encoding, as in --source-option encoding=cp1251."


def evident_encoding(start: bytes) -> str | None:
    """Return the encoding that a byte-order mark, or UTF-16's zero bytes, give away."""
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    start = start[:256]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) <= max(even, odd) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def find_encoding(chunks: Chunks, name: str, declared: str | None) -> str:
    """Return an encoding in which the whole file can be read."""
    start = next(iter(chunks()), b"")
    stated = evident_encoding(start) or declared
    encoding = stated or "utf-8"
    try:
        "".encode(encoding)
    except LookupError:
        raise BenchError(f"no encoding is named {encoding!r}.", remedy=NAME_IT) from None
    if _decodes(chunks, encoding):
        return encoding
    if not stated and b"\0" in start:
        raise BenchError(
            "is not a text file.",
            where=name,
            remedy="If it is an archive, unpack it: only gzip is read as it is.",
        )
    if not stated and _looks_western(chunks) and _decodes(chunks, WESTERN):
        return WESTERN
    raise BenchError(
        f"the text is not valid {encoding.upper().removesuffix('-SIG')}.",
        where=f"{name}:{_first_bad_line(chunks, encoding)}",
        remedy=f"The file is damaged here, or in another encoding. {NAME_IT}",
    )


def _decodes(chunks: Chunks, encoding: str) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in chunks():
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeError:
        return False
    return True


def _first_bad_line(chunks: Chunks, encoding: str) -> int:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    for chunk in chunks():
        state = decoder.getstate()
        try:
            line += decoder.decode(chunk).count("\n")
        except UnicodeError as error:
            decoder.setstate(state)
            decoder.errors = "ignore"
            bad = isinstance(error, UnicodeDecodeError) and len(error.object) - error.start
            return line + decoder.decode(chunk[: max(0, len(chunk) - bad)]).count("\n")
    return line


def _looks_western(chunks: Chunks) -> bool:
    """Tell Windows-1252 from damaged UTF-8 and from other scripts, which it would garble."""
    high = in_runs = as_utf8 = 0
    for chunk in chunks():
        if chunk.isascii():
            continue
        # These are accents and punctuation in UTF-8, and nonsense in Windows-1252.
        if re.search(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f", chunk):
            return False
        plain = len(chunk.decode("ascii", "ignore"))
        high += len(chunk) - plain
        as_utf8 += len(chunk.decode("utf-8", "ignore").encode()) - plain
        # Western accents stand among plain letters; other scripts fill whole words.
        in_runs += sum(map(len, re.findall(rb"[\x80-\xff]{4,}|(?:[\x81-\x83].){3,}", chunk)))
    return as_utf8 < high / 2 and in_runs < high / 3
