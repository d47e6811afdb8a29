"""httpx, imported without its command line, which loads rich and pygments: 80 ms of every run."""

import sys

_COMMAND_LINE = "httpx._main"

if "httpx" not in sys.modules:
    # httpx expects this import to fail where those libraries are not installed.
    sys.modules[_COMMAND_LINE] = None  # type: ignore[assignment]
try:
    import httpx
finally:
    if sys.modules.get(_COMMAND_LINE, sys) is None:
        del sys.modules[_COMMAND_LINE]

from httpx_aiohttp import AiohttpTransport  # noqa: E402 - it imports httpx

__all__ = ["AiohttpTransport", "httpx"]
