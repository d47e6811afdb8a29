"""Just enough HTTP/1.1, written for speed: the server must not be what a benchmark measures."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from bench.testing._server.replies import FakeReply

_CHUNKED = (
    b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ntransfer-encoding: chunked\r\n\r\n"
)
_TRICKLE_PAUSE = 0.05


class Traffic:
    """The open connections, and how many of them await a reply."""

    def __init__(self) -> None:
        self.transports: set[asyncio.Transport] = set()
        self.waiting: set[Connection] = set()
        self.peak = 0


class Connection(asyncio.Protocol):
    def __init__(
        self,
        answer: Callable[[str, dict[str, str], bytes], FakeReply],
        latency: float,
        traffic: Traffic,
    ) -> None:
        self._answer, self._latency, self._traffic = answer, latency, traffic
        self._loop = asyncio.get_running_loop()
        self._buffer = bytearray()
        self._paused = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        self._traffic.transports.add(self._transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._traffic.transports.discard(self._transport)
        self._traffic.waiting.discard(self)

    def pause_writing(self) -> None:
        self._paused = True

    def resume_writing(self) -> None:
        self._paused = False

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        end = buffer.find(b"\r\n\r\n")
        if end < 0:
            return
        first, *lines = buffer[:end].decode("latin-1").split("\r\n")
        headers = {}
        for line in lines:
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        size = end + 4 + int(headers.get("content-length", 0))
        if len(buffer) < size:
            return
        body = bytes(buffer[end + 4 : size])
        del buffer[:size]
        traffic = self._traffic
        traffic.waiting.add(self)
        traffic.peak = max(traffic.peak, len(traffic.waiting))
        reply = self._answer(first.split(" ")[1], headers, body)
        if delay := self._latency + reply.delay:
            self._loop.call_later(delay, self._send, reply)
        else:
            self._send(reply)

    def _send(self, reply: FakeReply) -> None:
        if self._transport.is_closing() or reply.fault == "hang":
            return
        if reply.fault == "drop":
            self._transport.abort()
        elif reply.fault == "trickle":
            self._transport.write(_CHUNKED)
            self._stream(b"1\r\n \r\n", _TRICKLE_PAUSE)
        elif reply.fault == "endless":
            self._transport.write(_CHUNKED)
            self._stream(b"40000\r\n" + b" " * 0x40000 + b"\r\n", 0.001)
        else:
            self._traffic.waiting.discard(self)
            self._transport.write(_encoded(reply))

    def _stream(self, chunk: bytes, pause: float) -> None:
        if not self._transport.is_closing():
            if not self._paused:
                self._transport.write(chunk)
            self._loop.call_later(pause, self._stream, chunk, pause)


def _encoded(reply: FakeReply) -> bytes:
    body = reply.body
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    headers = {"content-type": "application/json", "content-length": str(len(body))}
    headers.update((name.lower(), value) for name, value in reply.headers.items())
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {reply.status} Fake\r\n{head}\r\n".encode("latin-1") + body
