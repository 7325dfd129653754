"""Sending a file."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from fastapi.responses import StreamingResponse

_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}
_CHUNK_CHARACTERS = 64_000


def download(lines: Iterable[str], name: str, extension: str) -> StreamingResponse:
    """The name may be a user's text, so it reaches the header only escaped."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
    disposition = (
        f'attachment; filename="{plain}.{extension}"; '
        f"filename*=UTF-8''{quote(name, safe='')}.{extension}"
    )
    return StreamingResponse(
        _chunks(lines),
        media_type=_MEDIA_TYPES[extension],
        headers={"Content-Disposition": disposition},
    )


def _chunks(lines: Iterable[str]) -> Iterator[str]:
    """Each item costs a hop to a thread and back, so lines travel in bundles."""
    bundle, size = [], 0
    for line in lines:
        bundle.append(line)
        size += len(line)
        if size >= _CHUNK_CHARACTERS:
            yield "".join(bundle)
            bundle, size = [], 0
    yield "".join(bundle)
