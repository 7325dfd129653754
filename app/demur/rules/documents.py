"""Retrieved documents, as frameworks write them, and links that are safe to follow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

TEXT_KEYS = ("text", "content", "page_content", "pageContent")
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\?#\x00-\x1f][^\s\x00-\x1f]*", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    """A passage of a run's context. Its `url` is http or https."""

    text: str
    id: str | None = None
    title: str | None = None
    url: str | None = None
    score: float | None = None


def is_web_address(value: object) -> bool:
    return isinstance(value, str) and bool(_WEB_ADDRESS.fullmatch(value))


def read_documents(context: object) -> list[Document] | None:
    """None is "not recorded"; an empty list is "nothing was found"."""
    if (entries := _entries(context)) is None:
        return None
    return [found for found in map(read_document, entries) if found and found.text.strip()]


def read_passages(context: object) -> list[str] | None:
    """Only the texts of `read_documents`, which is all that storing and checking a run need."""
    if (entries := _entries(context)) is None:
        return None
    return [text for text in map(document_text, entries) if text and text.strip()]


def document_text(value: object) -> str | None:
    """None if the value is not a document."""
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    texts = [text for text in map(_unwrapped(value).get, TEXT_KEYS) if isinstance(text, str)]
    return next(filter(None, texts), "") if texts else None


def read_document(value: object) -> Document | None:
    if (text := document_text(value)) is None:
        return None
    if not isinstance(value, dict):
        return Document(text)
    fields = _unwrapped(value)
    places = (fields, _object(fields, "metadata"), _object(fields, "meta"))

    def given(*names: str) -> list[Any]:
        return [place.get(name) for name in names for place in places]

    scores = (n for n in given("score", "relevance_score") if type(n) in (int, float))
    return Document(
        text=text,
        id=_name(given("id", "id_")),
        title=_name(given("title", "file_name")),
        url=next(filter(is_web_address, given("url", "source")), None),
        score=next((score for score in scores if abs(score) < 1e300), None),
    )


def _entries(context: object) -> list[object] | None:
    if context is None or (isinstance(context, str) and not context.strip()):
        return None
    return context if isinstance(context, list) else [context]


def _unwrapped(fields: dict[str, Any]) -> dict[str, Any]:
    """LangChain may wrap a document in `kwargs`, and LlamaIndex wraps one in `node`."""
    return fields | _object(fields, "kwargs") | _object(fields, "node")


def _name(values: list[Any]) -> str | None:
    return next((str(value) for value in values if type(value) in (str, int) and value != ""), None)


def _object(fields: Mapping[str, Any], name: str) -> dict[str, Any]:
    return value if isinstance(value := fields.get(name), dict) else {}
