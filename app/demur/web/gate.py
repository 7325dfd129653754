"""The check that a request must pass before any route sees it."""

from collections.abc import Callable

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from demur.errors import DemurError
from demur.web.guards import refuse_cross_site_write, refuse_outsiders


class Gate:
    def __init__(self, app: ASGIApp, refuse: Callable[[Request, DemurError], Response]) -> None:
        self._app = app
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                refuse_outsiders(request)
                refuse_cross_site_write(request)
            except DemurError as error:
                return await self._refuse(request, error)(scope, receive, send)
        return await self._app(scope, receive, send)
