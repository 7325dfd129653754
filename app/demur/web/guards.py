"""Reject cross-site writes (CSRF), and remote requests when sign-in is off."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request

from demur.errors import ForbiddenError


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_FORWARDING = ("forwarded", "x-forwarded", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")


def refuse_remote_request(request: Request) -> None:
    """With no sign-in, being on this machine is the only credential there is."""
    # DNS rebinding: a site can point its name at 127.0.0.1, but cannot change the Host header.
    if not is_loopback(_hostname(f"//{request.headers.get('host', '')}")):
        raise ForbiddenError("With no sign-in, demur answers only to localhost and 127.0.0.1.")
    if any(name.startswith(_FORWARDING) for name in request.headers):
        raise ForbiddenError(
            "With no sign-in, demur does not answer through a proxy. Start it with --require-auth."
        )


def refuse_cross_site_write(request: Request, *, has_cookie: bool) -> None:
    """Browsers say where a request comes from, and a page cannot forge that.

    A request with neither header is not from a browser. It passes unless it uses a sign-in cookie.
    """
    if request.method in _SAFE_METHODS:
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        allowed = site in ("same-origin", "none")
    elif origin is not None:
        public = urlsplit(request.app.state.settings.public_url).netloc
        hosts = {public, *map(request.headers.get, ("host", "x-forwarded-host"))} - {""}
        allowed = origin.partition("://")[2] in hosts
    else:
        allowed = not has_cookie
    if not allowed:
        raise ForbiddenError("A page on another site may not change anything in demur.")


def _hostname(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""
