"""Bounding the requests in hand, so that overload is a 503 and never a lack of memory or threads.

A body is received whole, and then waits for a lane of its size. So a slow sender holds only the
bytes that it has sent. All this happens when the route first asks for the body: by then the
caller's role has been checked, and the route words a refusal in its own way.
"""

import asyncio
import time
import zlib
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.settings import Settings
from demur.web.security_headers import route_path

_SMALL_BYTES = 64 * 1024
_MEDIUM_BYTES = 4 * 1024 * 1024

_TRACES = "/v1/traces"
_INGEST = {"/api/v1/runs", "/api/v1/imports", "/api/v1/restore", _TRACES}

_WAIT_SECONDS = 60.0
# An exporter drops its batch after ten seconds, unless it has been told to try again by then.
_TRACES_WAIT_SECONDS = 4.0
_SILENCE_SECONDS = 30.0
_SLOWEST_BYTES_A_SECOND = 8 * 1024

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class _Lanes(NamedTuple):
    small: asyncio.Semaphore
    medium: asyncio.Semaphore
    large: asyncio.Semaphore


class _Room:
    """The requests of one kind that are arriving, waiting or being worked on."""

    def __init__(self, settings: Settings, *, small: int, medium: int, large: int) -> None:
        self.lanes = _Lanes(*map(asyncio.Semaphore, (small, medium, large)))
        self.free_places = settings.max_pending_requests
        self.most_bytes = settings.max_pending_bytes
        self.bytes = 0


class Admission:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        # Ingest must leave some of the 40 threads that routes share. More batches at once would
        # be no faster, and a label waits behind each one that has been let in.
        self._ingest = _Room(settings, small=24, medium=3, large=1)
        # Signing in takes 19 MiB, and anyone may try.
        self._strangers = _Room(settings, small=4, medium=1, large=1)
        # Wide, because a call to the gate may be waiting for a judge, on a thread of its own.
        self._others = _Room(settings, small=settings.max_pending_requests, medium=16, large=2)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        path = route_path(scope)
        if path in _INGEST:
            room = self._ingest
        else:
            room = self._others if scope.get("demur.caller") else self._strangers
        wait = _TRACES_WAIT_SECONDS if path == _TRACES else _WAIT_SECONDS
        visit = _Visit(room, scope, receive, wait)
        try:
            return await self._app(scope, visit.receive, send)
        finally:
            visit.leave()


class _Visit:
    def __init__(self, room: _Room, scope: Scope, receive: Receive, wait: float) -> None:
        self._room, self._scope, self._receive, self._wait = room, scope, receive, wait
        self._messages: deque[Message] = deque()
        self._bytes = 0
        self._entered = False
        self._lane: asyncio.Semaphore | None = None

    async def receive(self) -> Message:
        if not self._entered:
            try:
                await self._enter()
            except BaseException:
                # At once, so that of several bodies that do not fit together, one gets through.
                self.leave()
                raise
        return self._messages.popleft() if self._messages else await self._receive()

    def leave(self) -> None:
        self._room.free_places += self._entered
        self._room.bytes -= self._bytes
        if self._lane:
            self._lane.release()
        self._entered, self._bytes, self._lane = False, 0, None
        self._messages.clear()

    async def _enter(self) -> None:
        if not self._room.free_places:
            raise _busy()
        self._room.free_places -= 1
        self._entered = True
        await self._take_body()
        lane = self._choose_lane()
        if not lane.locked():
            await lane.acquire()
        else:
            try:
                async with asyncio.timeout(self._wait):
                    await lane.acquire()
            except TimeoutError:
                raise _busy() from None
        self._lane = lane

    async def _take_body(self) -> None:
        room, deadline, more = self._room, time.monotonic() + _SILENCE_SECONDS, True
        while more:
            try:
                async with asyncio.timeout(min(deadline - time.monotonic(), _SILENCE_SECONDS)):
                    message = await self._receive()
            except TimeoutError:
                closing = {"Connection": "close"}
                raise HTTPException(408, "The body arrived too slowly.", closing) from None
            size, more = len(message.get("body", b"")), message.get("more_body", False)
            deadline += size / _SLOWEST_BYTES_A_SECOND
            self._messages.append(message)
            self._bytes += size
            room.bytes += size
            # Small bodies are bounded by their number, and one alone by DEMUR_MAX_BODY_BYTES.
            if room.bytes > room.most_bytes and _SMALL_BYTES < self._bytes < room.bytes:
                raise _busy()

    def _choose_lane(self) -> asyncio.Semaphore:
        lanes, headers, size = self._room.lanes, dict(self._scope["headers"]), self._bytes
        # An uploaded file may be an archive, of any size once it is opened.
        if size > _MEDIUM_BYTES or headers.get(b"content-type", b"").startswith(b"multipart/"):
            return lanes.large
        chunks = [body for message in self._messages if (body := message.get("body"))]
        deflated = headers.get(b"content-encoding", b"").lower() == b"deflate"
        if deflated or (chunks and _GZIP_MAGIC.startswith(chunks[0][:2])):
            size = max(size, _inflated_size(chunks, _MEDIUM_BYTES + 1))
        if size <= _SMALL_BYTES:
            return lanes.small
        return lanes.medium if size <= _MEDIUM_BYTES else lanes.large


def _inflated_size(chunks: Iterable[bytes], most: int) -> int:
    """Counted, since the size that gzip states can be false. Damage is the route's to report."""
    inflater, size = zlib.decompressobj(_GZIP_OR_ZLIB), 0
    for chunk in chunks:
        try:
            size += len(inflater.decompress(chunk, most - size))
        except zlib.error:
            return most
        if size >= most or inflater.unused_data:
            return most
    return size


def _busy() -> HTTPException:
    # Not 429, which some OpenTelemetry exporters do not retry.
    message = "demur is busy, and stored nothing of this request. Try again shortly."
    return HTTPException(503, message, {"Retry-After": "1"})
