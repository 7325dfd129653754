"""Reading request bodies: bounded, unzipped, and free of what a database cannot store."""

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message

from demur.errors import InvalidInputError
from demur.formats.compression import BoundedBody
from demur.formats.decoding import decode
from demur.formats.json_records import Record, parse_json


async def read_body(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise HTTPException(415, f"Content-Encoding must be gzip or absent, not {encoding!r}.")
    body = BoundedBody(request.app.state.settings.max_body_bytes)
    async for chunk in request.stream():
        body.feed(chunk)
    return body.finish()


RawBody = Annotated[bytes, Depends(read_body)]


class JsonRoute(APIRoute):
    """Gives a route's body model the same care that runs get, whatever the Content-Type says."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        if self.body_field is None:
            return handle

        async def handle_cleaned(request: Request) -> Response:
            return await handle(_with_body(request, await _clean_json(request)))

        return handle_cleaned


async def _clean_json(request: Request) -> bytes:
    nesting = request.app.state.settings.max_nesting
    document = parse_json(decode(await read_body(request)).strip() or "{}", nesting)
    if not isinstance(document, dict):
        raise InvalidInputError.because("must be a JSON object", "body")
    return json.dumps(Record(document).fields(nesting)).encode()


def _with_body(request: Request, body: bytes) -> Request:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
    headers.append((b"content-type", b"application/json"))
    return Request({**request.scope, "headers": headers}, receive)
