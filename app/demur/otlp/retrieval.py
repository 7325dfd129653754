"""The documents that a trace's searches found."""

from typing import Any

from demur.otlp.conventions import SpanKind, first
from demur.otlp.messages import as_text, numbered, unpacked
from demur.otlp.span_text import SpanText
from demur.otlp.tree import Trace
from demur.rules.documents import Document, read_document

_LISTS = ("outputs", "output", "documents", "nodes", "results")


def context_of(trace: Trace) -> list[Document] | None:
    """What a reranker kept is what the model was shown."""
    reranked = [_documents_of(node) for node in trace.of_kind(SpanKind.RERANKER)]
    found = [_documents_of(node) for node in trace.of_kind(SpanKind.RETRIEVER)]
    searches = reranked if any(reranked) else found
    by_text: dict[str, Document] = {}
    for document in (document for documents in searches for document in documents or ()):
        by_text.setdefault(document.text, document)
    return [*by_text.values()] if by_text or (searches and None not in searches) else None


def as_posted(document: Document) -> str | dict[str, Any]:
    fields = {name: value for name, value in vars(document).items() if value is not None}
    return fields if len(fields) > 1 else document.text


def query_of(retriever: SpanText) -> str | None:
    return as_text(first(retriever.span, "gen_ai.retrieval.query.text")) or retriever.question


def _documents_of(node: SpanText) -> list[Document] | None:
    """Empty if the search found nothing, and None if the span does not say what it found."""
    listed = unpacked(first(node.span, "gen_ai.retrieval.documents"))
    if not isinstance(listed, list):
        prefix = "reranker.output_" if node.kind == SpanKind.RERANKER else "retrieval."
        flattened = numbered(node.span.attributes, f"{prefix}documents")
        listed = [_unflattened(fields) for fields in flattened] or _returned(node)
    if listed is None:
        return None
    documents = [d for d in map(read_document, listed) if d and as_text(d.text)]
    return documents if documents or not listed else None


def _unflattened(fields: dict[str, Any]) -> dict[str, Any]:
    document = {name.removeprefix("document."): value for name, value in fields.items()}
    return document | {"metadata": unpacked(document.get("metadata"))}


def _returned(node: SpanText) -> list[Any] | None:
    """A flattened list leaves no attribute when it is empty, so OpenInference may say nothing."""
    if node.span.failed:
        return None
    output, attributes = node.output, node.span.attributes
    while isinstance(output, dict) and (key := next((k for k in _LISTS if k in output), None)):
        output = output[key]
    if isinstance(output, list):
        # LlamaIndex writes each document's repr.
        return None if any(str(entry).startswith("<Node") for entry in output[:1]) else output
    is_silent = attributes.get("output.value") in (None, "") or output == {}
    return [] if is_silent and "openinference.span.kind" in attributes else None
