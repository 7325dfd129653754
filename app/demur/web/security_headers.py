"""What every request and reply passes through, whoever is calling."""

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.formats.compression import too_large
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
    "Cache-Control": "private, no-cache",
}


class Hygiene:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._root = settings.root_path.rstrip("/")
        self._limit = settings.max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await self._app(
            self._cleaned(scope), self._limited(scope, receive), send_with_headers
        )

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

    def _limited(self, scope: Scope, receive: Receive) -> Receive:
        declared = Headers(scope=scope).get("content-length", "")
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if not (declared.isdigit() and int(declared) > self._limit):
                message = await receive()
                received += len(message.get("body", b""))
                if received <= self._limit:
                    return message
            # The one exception that FastAPI lets through while it parses a body.
            raise HTTPException(413, str(too_large(self._limit)))

        return receive_within_limit


def route_path(scope: Scope) -> str:
    """The path without the prefix under which demur is served."""
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))
