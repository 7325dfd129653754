"""What one span says, under the GenAI or the OpenInference conventions."""

from enum import StrEnum
from typing import Any

from demur.otlp.messages import as_text, flattened_messages, numbered, structured_messages, unpacked
from demur.otlp.wire import Span
from demur.rules.fields import MAX_NAME_BYTES
from demur.rules.messages import Message, text_of


class SpanKind(StrEnum):
    MODEL = "model"
    AGENT = "agent"
    CHAIN = "chain"
    TOOL = "tool"
    RETRIEVER = "retriever"
    RERANKER = "reranker"
    CHECK = "check"
    OTHER = "other"


_KINDS = {
    **dict.fromkeys(("llm", "chat", "completion", "text_completion"), SpanKind.MODEL),
    "generate_content": SpanKind.MODEL,
    **dict.fromkeys(("agent", "invoke_agent"), SpanKind.AGENT),
    **dict.fromkeys(("chain", "invoke_workflow"), SpanKind.CHAIN),
    **dict.fromkeys(("tool", "execute_tool"), SpanKind.TOOL),
    **dict.fromkeys(("retriever", "retrieval"), SpanKind.RETRIEVER),
    "reranker": SpanKind.RERANKER,
    **dict.fromkeys(("guardrail", "evaluator"), SpanKind.CHECK),
}

# For each of a run's names, the attributes that give it, the most trusted first.
NAMES = {
    "agent": ("gen_ai.agent.name", "agent.name"),
    "model": ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model"),
    "prompt_version": ("gen_ai.prompt.version", "llm.prompt_template.version"),
    "environment": ("deployment.environment.name", "deployment.environment"),
    "conversation_id": ("gen_ai.conversation.id", "session.id"),
    "user_id": ("user.id", "enduser.id"),
}
# No convention has these, so a span states them as `demur.outcome` and so on.
STATED = (
    *("input", "output", "outcome", "reason", "reason_code", "confidence", "agent"),
    *("prompt_version", "eval_id", "task_id", "golden_id", "golden_set"),
)
_TOKENS = {
    "input_tokens": (
        *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        "llm.token_count.prompt",
    ),
    "output_tokens": (
        *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
        "llm.token_count.completion",
    ),
}
_QUESTION_KEYS = ("question", "input", "query", "prompt", "message", "user_input", "messages")
_ANSWER_KEYS = ("answer", "output", "response", "result", "final_output", "content", "messages")


def first(span: Span, *names: str) -> Any:
    """The first of these attributes that is set, on the span or else on its resource."""
    found = (place.get(name) for place in (span.attributes, span.resource) for name in names)
    return next((value for value in found if value is not None and value != ""), None)


def kind_of(span: Span) -> SpanKind:
    if named := first(span, "openinference.span.kind", "gen_ai.operation.name", "llm.request.type"):
        return _KINDS.get(str(named).lower(), SpanKind.OTHER)
    # Before `gen_ai.operation.name`, a call to a model was known by these alone.
    is_model = first(span, "gen_ai.request.model", "gen_ai.response.model") or prompt_of(span)
    return SpanKind.MODEL if is_model and "embed" not in span.name.lower() else SpanKind.OTHER


def as_name(value: Any) -> str | None:
    text = as_text(value)
    return text.encode()[:MAX_NAME_BYTES].decode(errors="ignore") if text else None


def name_of(span: Span, field: str) -> str | None:
    return as_name(first(span, *NAMES[field]))


def stated_by(span: Span) -> dict[str, Any]:
    return {name: value for name in STATED if (value := first(span, f"demur.{name}")) is not None}


def prompt_of(span: Span) -> list[Message]:
    return _messages(span, "input", "prompt", "user")


def completion_of(span: Span) -> Message | None:
    """Several choices are alternatives, of which the first is taken. Other lists are in order."""
    messages = [m for m in _messages(span, "output", "completion", "assistant") if m.role != "tool"]
    if not messages:
        return None
    said = [message.text for message in messages if message.text]
    return Message(
        role="assistant",
        text=said[0 if kind_of(span) == SpanKind.MODEL else -1] if said else "",
        calls=tuple(call for message in messages for call in message.calls),
        finish_reason=messages[0].finish_reason,
    )


def _messages(span: Span, side: str, old_name: str, role: str) -> list[Message]:
    attributes = span.attributes
    for event in span.events:
        attributes = event["attributes"] | attributes
    return (
        structured_messages(attributes.get(f"gen_ai.{side}.messages"), role)
        or flattened_messages(attributes, f"llm.{side}_messages", role)
        or flattened_messages(attributes, f"gen_ai.{old_name}", role)
        or structured_messages(attributes.get(f"gen_ai.{old_name}"), role)
    )


def question_of(span: Span) -> str | None:
    return _last_words(prompt_of(span), "user") or _words(span, "input", _QUESTION_KEYS, "user")


def answer_of(span: Span) -> str | None:
    if completion := completion_of(span):
        return completion.text or None
    return _words(span, "output", _ANSWER_KEYS, "assistant")


def _words(span: Span, side: str, keys: tuple[str, ...], role: str) -> str | None:
    """`input.value` and `output.value` hold text, or a function's arguments or result as JSON."""
    value = span.attributes.get(f"{side}.value")
    if span.attributes.get(f"{side}.mime_type") == "text/plain":
        return as_text(value)
    value = unpacked(value)
    while isinstance(value, dict):
        known = [value[key] for key in keys if value.get(key)]
        value = known[0] if known else next(iter(value.values())) if len(value) == 1 else None
    if isinstance(value, list):
        return _last_words(structured_messages(value, ""), role)
    return as_text(value)


def _last_words(messages: list[Message], role: str) -> str | None:
    return next((m.text for m in reversed(messages) if m.role == role and m.text), None)


def system_prompt_of(span: Span) -> str | None:
    instructions = text_of(unpacked(span.attributes.get("gen_ai.system_instructions")))
    in_messages = (message.text for message in prompt_of(span) if message.role == "system")
    return instructions or "\n\n".join(filter(None, in_messages)) or None


def finish_reason_of(span: Span) -> str | None:
    reasons = unpacked(first(span, "gen_ai.response.finish_reasons", "llm.finish_reason"))
    reason = as_text(reasons[0] if reasons and isinstance(reasons, list) else reasons)
    completion = completion_of(span)
    return reason or (completion.finish_reason if completion else None)


def tokens_of(span: Span) -> dict[str, int]:
    counts = {name: first(span, *attributes) for name, attributes in _TOKENS.items()}
    return {name: count for name, count in counts.items() if type(count) is int}


def failure_of(span: Span) -> dict[str, str] | None:
    if not span.failed:
        return None
    raised = [event["attributes"] for event in span.events if event["name"] == "exception"]
    last = raised[-1] if raised else {}
    error = {
        "type": as_text(first(span, "error.type")) or as_text(last.get("exception.type")),
        "message": as_text(last.get("exception.message")) or span.status_message or "It failed.",
    }
    return {name: text for name, text in error.items() if text}


def documents_of(span: Span) -> list[str] | None:
    """Empty if the search found nothing, and None if the span does not say what it found."""
    listed = unpacked(first(span, "gen_ai.retrieval.documents"))
    if not isinstance(listed, list):
        prefix = "reranker.output_" if kind_of(span) == SpanKind.RERANKER else "retrieval."
        listed = numbered(span.attributes, f"{prefix}documents")
        if not listed and not _found_nothing(span):
            return None
    texts = [text for document in listed if (text := _document_text(document))]
    return texts if texts or not listed else None


def _found_nothing(span: Span) -> bool:
    """A flattened list leaves no attribute when it is empty, so the output is checked."""
    output = span.attributes.get("output.value")
    is_empty = output is None or unpacked(output) in ("", [], {}, {"documents": []})
    return is_empty and not span.failed and "openinference.span.kind" in span.attributes


def _document_text(document: Any) -> str | None:
    if not isinstance(document, dict):
        return as_text(document)
    texts = (as_text(document.get(name)) for name in ("document.content", "content", "text"))
    return next(filter(None, texts), None)
