"""Sending a file."""

import re
from collections.abc import Generator, Iterable
from itertools import chain
from urllib.parse import quote

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}
_CHUNK_CHARACTERS = 64_000


class _Download(StreamingResponse):
    """Always closes its generator, which may hold an open transaction."""

    def __init__(self, chunks: Generator[str], media_type: str, disposition: str) -> None:
        self._chunks = chunks
        # Read the first chunk now, while a failure can still be sent as an error response.
        first = next(chunks)
        headers = {"Content-Disposition": disposition}
        super().__init__(chain([first], chunks), media_type=media_type, headers=headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # Return the database connection even if the client disconnected.
            self._chunks.close()


def download(lines: Iterable[str], name: str, extension: str) -> StreamingResponse:
    """The name may be a user's text, so it reaches the header only escaped."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
    disposition = (
        f'attachment; filename="{plain}.{extension}"; '
        f"filename*=UTF-8''{quote(name, safe='')}.{extension}"
    )
    return _Download(_chunks(lines), _MEDIA_TYPES[extension], disposition)


def _chunks(lines: Iterable[str]) -> Generator[str]:
    """Join lines into chunks, because each item yielded costs a thread switch."""
    bundle, size = [], 0
    try:
        for line in lines:
            bundle.append(line)
            size += len(line)
            if size >= _CHUNK_CHARACTERS:
                yield "".join(bundle)
                bundle, size = [], 0
        yield "".join(bundle)
    finally:
        if isinstance(lines, Generator):
            lines.close()
