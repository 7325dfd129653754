"""Finding out who is calling, before any route sees the request or reads its body."""

from collections.abc import Callable
from typing import NamedTuple

from fastapi import Request, Response
from sqlalchemy.orm import Session
from starlette.types import ASGIApp, Receive, Scope, Send

from demur.accounts.invitations import set_up_link, set_up_notice
from demur.accounts.keys import key_caller
from demur.accounts.sign_ins import LIFETIME, signed_in_caller
from demur.accounts.switch import is_sign_in_required
from demur.errors import UnauthenticatedError
from demur.rules.roles import SOLO, Caller
from demur.storage.batching import Batcher
from demur.web.failures import HANDLED
from demur.web.guards import refuse_cross_site_write, refuse_remote_request
from demur.web.security_headers import route_path

COOKIE = "demur_sign_in"


def set_sign_in_cookie(request: Request, response: Response, token: str | None) -> None:
    """With no token, the cookie is removed."""
    response.set_cookie(
        COOKIE,
        token or "",
        max_age=int(LIFETIME.total_seconds()) if token else 0,
        path=request.scope["root_path"] or "/",
        httponly=True,
        samesite="lax",
        secure=_is_over_tls(request),
    )


def _is_over_tls(request: Request) -> bool:
    """Any of these headers is trusted: forging one only makes the sender's cookie stricter."""
    signs = (request.url.scheme, *map(request.headers.get, ("x-forwarded-proto", "origin")))
    return any(sign.lower().startswith("https") for sign in signs if sign)


_OPEN_PATHS = ("/healthz", "/sign-in")
_OPEN_PREFIXES = ("/static/", "/join/")
_LOOK_UPS_AT_ONCE = 100


class Authentication:
    """Concurrent requests share one database read, and nothing is cached between requests.

    A read for each request costs about 50% more CPU when runs are posted one at a time.
    """

    def __init__(self, app: ASGIApp, refuse: Callable[[Request, Exception], Response]) -> None:
        self._app = app
        self._refuse = refuse
        self._switch = Batcher(_read_switch, _LOOK_UPS_AT_ONCE)
        self._callers = Batcher(_identify, _LOOK_UPS_AT_ONCE)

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
        # Sign-in is never turned off again, so the database is read only until it is on.
        if not (request.app.state.sign_in_required or await self._switch.submit(request)):
            refuse_remote_request(request)
            caller = SOLO
        elif path not in _OPEN_PATHS and not path.startswith(_OPEN_PREFIXES):
            caller = await self._callers.submit(request)
            if caller is None:
                raise UnauthenticatedError(_credential(request).if_unknown)
        refuse_cross_site_write(request, has_cookie=bool(caller and caller.sign_in_id))
        return caller


def _read_switch(requests: list[Request]) -> list[bool]:
    state = requests[0].app.state
    if not state.sign_in_required and is_sign_in_required(state.store):
        state.sign_in_required = True
        # A command turned it on while the server was running.
        if link := set_up_link(state.store):
            address = state.settings.address(*requests[0].scope["server"])
            print(set_up_notice(address + link), flush=True)
    return [state.sign_in_required] * len(requests)


def _identify(requests: list[Request]) -> list[Caller | None]:
    credentials = [_credential(request) for request in requests]
    with requests[0].app.state.store.read() as session:
        found = {each: each.look_up(session, each.secret) for each in set(credentials)}
    return [found[each] for each in credentials]


class _Credential(NamedTuple):
    secret: str
    look_up: Callable[[Session, str], Caller | None]
    if_unknown: str


def _credential(request: Request) -> _Credential:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    # Any other scheme belongs to a proxy in front.
    if scheme.lower() == "bearer":
        problem = "This API key is not known, or has been revoked."
        return _Credential(key.strip(), key_caller, problem)
    problem = "Sign in, or send an API key as `Authorization: Bearer KEY`."
    return _Credential(request.cookies.get(COOKIE, ""), signed_in_caller, problem)
