"""The cookie that carries a sign-in."""

from fastapi import Request, Response

from demur.accounts.sign_ins import LIFETIME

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
