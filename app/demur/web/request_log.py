"""Giving each request an id, a line in the log and a place in the metrics."""

import logging
import os
import time
from asyncio import CancelledError
from http import HTTPMethod

from fastapi.responses import PlainTextResponse
from fastapi.routing import iter_route_contexts
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.web.logs import request_id
from demur.web.prometheus import RequestMetrics

_METHODS = frozenset(map(str, HTTPMethod))
_FAILED = PlainTextResponse("Internal Server Error", 500)
_STOPPED = PlainTextResponse("demur is stopping.", 503, {"Retry-After": "1"})

logger = logging.getLogger("demur.requests")


class RequestLog:
    def __init__(self, app: ASGIApp, request_metrics: RequestMetrics) -> None:
        self._app = app
        self._request_metrics = request_metrics
        self._templates: dict[int, str] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, name = time.perf_counter(), 0, os.urandom(8).hex()
        # Not reset, so that the server's own report of an exception carries it too.
        request_id.set(name)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", name.encode())]
            await send(message)

        try:
            return await self._app(scope, receive, send_with_id)
        except CancelledError:
            # The graceful shutdown timed out. That is not a bug, so no traceback is logged.
            if status:
                raise
            return await _STOPPED(scope, receive, send_with_id)
        except Exception:
            if not status:
                await _FAILED(scope, receive, send_with_id)
            raise
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = self._template(scope)
        self._request_metrics.record(method, route, status, seconds)
        level = logging.ERROR if status == 500 else logging.INFO if status >= 400 else logging.DEBUG
        if logger.isEnabledFor(level):
            fields = {"method": method, "route": route, "status": status}
            logger.log(level, "request", extra={"fields": fields | {"ms": round(seconds * 1e3, 1)}})

    def _template(self, scope: Scope) -> str:
        """Never the path itself, which may hold an id or the token of a link."""
        if (route := scope.get("route")) is None:
            return "none"
        if id(route) not in self._templates:
            # A route knows only its own part of the path, and not its routers' prefixes.
            self._templates = {
                id(each.original_route): each.path_format or ""
                for each in iter_route_contexts(scope["app"].routes)
            }
        return self._templates.setdefault(id(route), "none")
