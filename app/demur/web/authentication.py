"""Finding out who is calling, before any route sees the request or reads its body."""

from collections.abc import Callable

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from demur.accounts.invitations import set_up_link, set_up_notice
from demur.accounts.keys import key_caller
from demur.accounts.sign_ins import signed_in_caller
from demur.accounts.switch import is_sign_in_required
from demur.errors import UnauthenticatedError
from demur.rules.roles import SOLO, Caller
from demur.web.cookies import COOKIE
from demur.web.failures import HANDLED
from demur.web.guards import refuse_cross_site_write, refuse_remote_request
from demur.web.security_headers import route_path

_OPEN_PATHS = ("/healthz", "/sign-in")
_OPEN_PREFIXES = ("/static/", "/join/")


class Authentication:
    def __init__(self, app: ASGIApp, refuse: Callable[[Request, Exception], Response]) -> None:
        self._app = app
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                scope["demur.caller"] = await self._authenticate(request)
            except HANDLED as error:
                return await self._refuse(request, error)(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _authenticate(self, request: Request) -> Caller | None:
        caller: Caller | None = None
        path = route_path(request.scope)
        if not await _requires_sign_in(request):
            refuse_remote_request(request)
            caller = SOLO
        elif path not in _OPEN_PATHS and not path.startswith(_OPEN_PREFIXES):
            caller = await run_in_threadpool(_identify, request)
        refuse_cross_site_write(request, has_cookie=bool(caller and caller.sign_in_id))
        return caller


async def _requires_sign_in(request: Request) -> bool:
    """Sign-in is never turned off again, so the database is read only until it is on."""
    state = request.app.state
    required = state.sign_in_required or await run_in_threadpool(is_sign_in_required, state.store)
    if required and not state.sign_in_required:  # A command turned it on while the server ran.
        state.sign_in_required = True
        if link := await run_in_threadpool(set_up_link, state.store):
            address = state.settings.address(*request.scope["server"])
            print(set_up_notice(address + link), flush=True)
    return bool(required)


def _identify(request: Request) -> Caller:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    with request.app.state.store.read() as session:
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
