"""Add security headers to every reply, and normalise the path and query of every request."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.formats.decoding import storable
from demur.settings import Settings

# plotly.js needs inline styles, and blob: to draw a chart to a picture. No inline script.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._root = settings.root_path.rstrip("/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        scope = self._cleaned(scope)
        # Back must not bring up a run's text after signing out, or a form that is out of date.
        caching = "private, no-cache" if route_path(scope).startswith("/static/") else "no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, value)
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _cleaned(self, scope: Scope) -> Scope:
        path = storable(scope["path"])
        # Some proxies strip the prefix and some pass it on; from here on it is always there.
        if not f"{path}/".startswith(f"{self._root}/"):
            path = self._root + path
        return {
            **scope,
            "root_path": self._root,
            "path": f"{path}/" if path == self._root else path,
            "query_string": scope["query_string"].replace(b"%00", b"%EF%BF%BD"),
        }


def route_path(scope: Scope) -> str:
    """The path without the prefix under which demur is served."""
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))
