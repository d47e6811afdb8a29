"""Compact JSON for the store, and the hashes made from it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _encoder(*, sort_keys: bool) -> Callable[[Any], str]:
    """Its output is ASCII, so lone surrogates, which SQLite would refuse, are kept as escapes."""
    make = getattr(json.encoder, "c_make_encoder", None)
    if make is None:
        return json.JSONEncoder(separators=(",", ":"), default=_plain, sort_keys=sort_keys).encode
    # `JSONEncoder.encode` builds this anew on each call, which doubles the cost of a small value.
    quote = json.encoder.encode_basestring_ascii
    pieces = make(None, _plain, quote, None, ":", ",", sort_keys, False, True)
    return lambda value: "".join(pieces(value, 0))


dumps = _encoder(sort_keys=False)
canonical = _encoder(sort_keys=True)
_decode = json.JSONDecoder().raw_decode


def loads(text: str) -> Any:
    """Read what `dumps` wrote, without the white-space checks that cost `json.loads` a third."""
    return _decode(text)[0]


def digest(text: str, size: int = 8) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size).hexdigest()
