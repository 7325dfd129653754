"""The form in which a run's body is stored.

A short body is JSON text. A long one is compressed, with its system prompt as a prefix if that is
long too. The prompt is stored once for the project, without its timestamps: so it holds nothing
that any of its runs lacks, and can stay until the last of them goes.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from demur.formats import zstd

# Below these many characters, little would be saved, and each run would take longer to store.
LONG_BODY, _LONG_PROMPT = 2000, 1000


@dataclass(frozen=True)
class EncodedPrompt:
    digest: str
    compressed: bytes


@dataclass(slots=True)
class EncodedBody:
    text: str
    compressed: bytes | None = None
    prompt: EncodedPrompt | None = None
    has_draft: bool | None = None
    has_context: bool | None = None


def compact_json(value: object) -> str:
    return to_json(value).decode()


def encode_body(posted: Mapping[str, Any], prompt: str | None) -> EncodedBody:
    """`prompt` is the run's system prompt, without its timestamps."""
    text = compact_json(posted)
    if len(text) < LONG_BODY:
        return EncodedBody(text)
    prefix = shared = None
    if prompt and len(prompt) >= _LONG_PROMPT:
        prefix = to_json(prompt)
        digest = hashlib.blake2b(prefix, digest_size=16).hexdigest()
        shared = EncodedPrompt(digest, zstd.compress(prefix))
    compressed = zstd.compress(text.encode(), prefix)
    return EncodedBody(text, compressed, shared, "draft" in posted, "context" in posted)


def decode_body(row: Any) -> dict[str, Any]:
    """The row has the columns `posted`, `compressed` and `prompt`."""
    text = row.posted
    if row.compressed is not None:
        text = zstd.decompress(row.compressed, row.prompt and zstd.decompress(row.prompt))
    posted: dict[str, Any] = json.loads(text)
    return posted
