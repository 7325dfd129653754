"""Reading a request's body: bounded, unzipped, and free of what a database cannot store."""

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.types import Message

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.compression import BoundedBody
from demur.formats.decoding import decode
from demur.formats.json_records import Record, parse_json
from demur.formats.limits import SMALL_BYTES, SizeLimits, has_more_records
from demur.settings import Settings

_MOST_ENTRIES = 100_000


async def read_body(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise HTTPException(415, f"Content-Encoding must be gzip or absent, not {encoding!r}.")
    body = BoundedBody(request.app.state.settings.max_body_bytes)
    async for chunk in request.stream():
        body.feed(chunk)
    return body.finish()


async def _read_runs(request: Request) -> bytes:
    body = await read_body(request)
    if len(body) > SMALL_BYTES:
        await run_in_threadpool(_count_runs, body, request.app.state.settings)
    return body


def _count_runs(body: bytes, settings: Settings) -> None:
    SizeLimits(settings.max_body_bytes).check_json(body)
    if has_more_records(body, settings.max_runs_per_request, settings.max_nesting):
        raise TooLargeError(
            f"The request has more than the limit of {settings.max_runs_per_request:,} runs. "
            "Send them in parts, or raise DEMUR_MAX_RUNS_PER_REQUEST."
        )


# Runs, as JSON or NDJSON.
RawBody = Annotated[bytes, Depends(_read_runs)]
# Anything else. Its reader must count what it holds.
FileBody = Annotated[bytes, Depends(read_body)]


class JsonRoute(APIRoute):
    """Decompress, limit and clean a route's JSON body, whatever the Content-Type says."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        if self.body_field is None:
            return handle

        async def handle_cleaned(request: Request) -> Response:
            return await handle(_with_body(request, await _clean_json(request)))

        return handle_cleaned


async def _clean_json(request: Request) -> bytes:
    body, settings = await read_body(request), request.app.state.settings
    if len(body) > SMALL_BYTES:
        return await run_in_threadpool(_cleaned, body, settings)
    return _cleaned(body, settings)


def _cleaned(body: bytes, settings: Settings) -> bytes:
    SizeLimits(settings.max_body_bytes).check_json(body)
    nesting = settings.max_nesting
    document = parse_json(decode(body).strip() or "{}", nesting)
    if not isinstance(document, dict):
        raise InvalidInputError.because("must be a JSON object", "body")
    # Each entry could be wrong, and a problem takes far more memory than its entry.
    lists = (value for value in document.values() if isinstance(value, list))
    if len(document) + sum(map(len, lists)) > _MOST_ENTRIES:
        cause = f"has more than {_MOST_ENTRIES:,} fields and entries of lists"
        raise InvalidInputError.because(cause, "body")
    return json.dumps(Record(document).fields(nesting)).encode()


def _with_body(request: Request, body: bytes) -> Request:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
    headers.append((b"content-type", b"application/json"))
    return Request({**request.scope, "headers": headers}, receive)
