"""Limits on pending requests, so that overload gives a 503 and never exhausts memory or threads.

A body is received whole, and then waits for its lane: a semaphore for small, medium or large
bodies. So a slow sender holds only the bytes that it has sent. This happens when the route first
reads the body, so the caller's role has been checked, and the route can format the error.
"""

import asyncio
import time
from collections import deque
from typing import NamedTuple

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.errors import DemurError
from demur.formats.compression import too_large, unpack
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


class _Lanes(NamedTuple):
    small: asyncio.Semaphore
    medium: asyncio.Semaphore
    large: asyncio.Semaphore


class _Pool:
    """The requests of one kind that are arriving, waiting or being worked on."""

    def __init__(self, settings: Settings, *, small: int, medium: int, large: int) -> None:
        self.lanes = _Lanes(*map(asyncio.Semaphore, (small, medium, large)))
        self.free_slots = settings.max_pending_requests
        self.max_pending_bytes = settings.max_pending_bytes
        self.max_body_bytes = settings.max_body_bytes
        self.bytes = 0


class LoadShedding:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        # Ingest must release some of the 40 threads that routes share. More batches at once would
        # be no faster, and a label waits behind each one that has been let in.
        self._ingest = _Pool(settings, small=24, medium=3, large=1)
        # Signing in takes 19 MiB, and anyone may try.
        self._anonymous = _Pool(settings, small=4, medium=1, large=1)
        # Many at once, because a call to the gate may wait for a judge, on a separate thread.
        self._others = _Pool(settings, small=settings.max_pending_requests, medium=16, large=2)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        path = route_path(scope)
        if path in _INGEST:
            pool = self._ingest
        else:
            pool = self._others if scope.get("demur.caller") else self._anonymous
        wait = _TRACES_WAIT_SECONDS if path == _TRACES else _WAIT_SECONDS
        pending = _PendingRequest(pool, scope, receive, wait)
        try:
            return await self._app(scope, pending.receive, send)
        finally:
            pending.release()


class _PendingRequest:
    def __init__(self, pool: _Pool, scope: Scope, receive: Receive, wait: float) -> None:
        self._pool, self._scope, self._receive, self._wait = pool, scope, receive, wait
        self._messages: deque[Message] = deque()
        self._bytes = 0
        self._entered = False
        self._lane: asyncio.Semaphore | None = None

    async def receive(self) -> Message:
        if not self._entered:
            try:
                await self._enter()
            except BaseException:
                # Free its bytes now, so that one of several competing bodies still fits.
                self.release()
                raise
        return self._messages.popleft() if self._messages else await self._receive()

    def release(self) -> None:
        self._pool.free_slots += self._entered
        self._pool.bytes -= self._bytes
        if self._lane:
            self._lane.release()
        self._entered, self._bytes, self._lane = False, 0, None
        self._messages.clear()

    async def _enter(self) -> None:
        if not self._pool.free_slots:
            raise _busy()
        self._pool.free_slots -= 1
        self._entered = True
        declared = dict(self._scope["headers"]).get(b"content-length", b"")
        self._check_size(int(declared) if declared.isdigit() else 0)
        await self._receive_body()
        lane = self._choose_lane()
        try:
            async with asyncio.timeout(self._wait):
                await lane.acquire()
        except TimeoutError:
            raise _busy() from None
        self._lane = lane

    async def _receive_body(self) -> None:
        pool, deadline, more = self._pool, time.monotonic() + _SILENCE_SECONDS, True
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
            pool.bytes += size
            self._check_size(self._bytes)
            # Small bodies are bounded by their number, and one alone by DEMUR_MAX_BODY_BYTES.
            if pool.bytes > pool.max_pending_bytes and _SMALL_BYTES < self._bytes < pool.bytes:
                raise _busy()

    def _check_size(self, size: int) -> None:
        """FastAPI's `max_body_size` would reply in plain text, and would not name the limit."""
        if size > self._pool.max_body_bytes:
            # The one exception that FastAPI lets through while it parses a body.
            raise HTTPException(413, str(too_large(self._pool.max_body_bytes)))

    def _choose_lane(self) -> asyncio.Semaphore:
        lanes, headers, size = self._pool.lanes, dict(self._scope["headers"]), self._bytes
        # An uploaded file may be an archive, of any size once it is opened.
        if size > _MEDIUM_BYTES or headers.get(b"content-type", b"").startswith(b"multipart/"):
            return lanes.large
        body = b"".join(message.get("body", b"") for message in self._messages)
        deflated = headers.get(b"content-encoding", b"").lower() == b"deflate"
        try:
            # The size that gzip states can be false. Many members would be slow to measure.
            size = max(size, len(unpack(body, _MEDIUM_BYTES, deflated=deflated, one_member=True)))
        except DemurError:  # It is larger, or it has damage that the route will report.
            return lanes.large
        return lanes.small if size <= _SMALL_BYTES else lanes.medium


def _busy() -> HTTPException:
    # Not 429, which some OpenTelemetry exporters do not retry.
    message = "demur is busy, and stored nothing of this request. Try again shortly."
    return HTTPException(503, message, {"Retry-After": "1"})
