"""Finding out who is calling, before any route sees the request or reads its body."""

from collections.abc import Callable

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from demur.accounts.joining import set_up_link, set_up_notice
from demur.accounts.keys import key_caller
from demur.accounts.sign_ins import signed_in_caller
from demur.accounts.switch import is_sign_in_required
from demur.errors import UnauthenticatedError
from demur.rules.roles import SOLO, Caller
from demur.storage.store import Store
from demur.web.cookies import COOKIE
from demur.web.failures import HANDLED
from demur.web.guards import refuse_cross_site_write, refuse_outsiders
from demur.web.hygiene import route_path

_OPEN_PATHS = ("/healthz", "/sign-in")
_OPEN_PREFIXES = ("/static/", "/join/")


class Gate:
    def __init__(self, app: ASGIApp, refuse: Callable[[Request, Exception], Response]) -> None:
        self._app = app
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                scope["demur.caller"] = await run_in_threadpool(_admit, request)
            except HANDLED as error:
                return await self._refuse(request, error)(scope, receive, send)
        return await self._app(scope, receive, send)


def _admit(request: Request) -> Caller | None:
    caller: Caller | None = None
    path = route_path(request.scope)
    if not _requires_sign_in(request):
        refuse_outsiders(request)
        caller = SOLO
    elif path not in _OPEN_PATHS and not path.startswith(_OPEN_PREFIXES):
        caller = _identify(request.app.state.store, request)
    refuse_cross_site_write(request, has_cookie=bool(caller and caller.sign_in_id))
    return caller


def _requires_sign_in(request: Request) -> bool:
    """The switch never goes back, so once it is seen to be on it is not read again."""
    state = request.app.state
    if not state.sign_in_required and is_sign_in_required(state.store):
        state.sign_in_required = True
        # A command threw it while the server was running.
        if link := set_up_link(state.store):
            print(
                set_up_notice(state.settings.address(*request.scope["server"]) + link), flush=True
            )
    return bool(state.sign_in_required)


def _identify(store: Store, request: Request) -> Caller:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    with store.read() as session:
        # Any other scheme belongs to a proxy in front.
        if scheme.lower() == "bearer":
            caller = key_caller(session, key.strip())
            problem = "This API key is not known, or has been revoked."
        else:
            caller = signed_in_caller(session, request.cookies.get(COOKIE, ""))
            problem = "Sign in, or send an API key as `Authorization: Bearer KEY`."
    if caller is None:
        raise UnauthenticatedError(problem)
    return caller
