"""What one span is and names, under each of the conventions that instrumentations follow."""

from enum import StrEnum
from typing import Any

from demur.otlp.messages import as_text
from demur.otlp.wire import Span
from demur.rules.fields import MAX_NAME_BYTES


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
    **dict.fromkeys(("generate_content", "generation"), SpanKind.MODEL),
    **dict.fromkeys(("agent", "invoke_agent"), SpanKind.AGENT),
    **dict.fromkeys(
        ("chain", "invoke_workflow", "execute_task", "workflow", "task", "span"), SpanKind.CHAIN
    ),
    **dict.fromkeys(("tool", "execute_tool"), SpanKind.TOOL),
    **dict.fromkeys(("retriever", "retrieval", "vector_db_retrieve"), SpanKind.RETRIEVER),
    "reranker": SpanKind.RERANKER,
    **dict.fromkeys(("guardrail", "evaluator"), SpanKind.CHECK),
}
_KIND_ATTRIBUTES = (
    *("openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name"),
    *("llm.request.type", "traceloop.span.kind"),
)
# The Vercel AI SDK's, by the last part of `ai.operationId`.
_VERCEL_KINDS = {
    **dict.fromkeys(("doGenerate", "doStream"), SpanKind.MODEL),
    **dict.fromkeys(
        ("generateText", "streamText", "generateObject", "streamObject"), SpanKind.AGENT
    ),
    "toolCall": SpanKind.TOOL,
}
_MARKS_OF_A_MODEL = (
    *("gen_ai.request.model", "gen_ai.response.model", "gen_ai.input.messages"),
    *("gen_ai.prompt.0.", "llm.input_messages.", "llm.output_messages."),
)
_EVENTS_OF_A_MODEL = ("gen_ai.content.prompt", "gen_ai.choice", "gen_ai.user.message")

# What a span was given and what it gave back, as text or as JSON.
INPUTS = (
    *("input.value", "traceloop.entity.input", "gen_ai.task.input", "ai.prompt.messages"),
    *("ai.prompt", "langfuse.trace.input", "langfuse.observation.input"),
)
OUTPUTS = (
    *("output.value", "traceloop.entity.output", "gen_ai.task.output", "ai.response.text"),
    *("ai.response.object", "langfuse.trace.output", "langfuse.observation.output"),
)

# For each of a run's names, the attributes that give it, the most trusted first.
NAMES = {
    "agent": ("gen_ai.agent.name", "agent.name", "ai.telemetry.functionId"),
    "model": (
        "gen_ai.response.model",
        "llm.model_name",
        "gen_ai.request.model",
        "ai.model.id",
        "langfuse.observation.model.name",
    ),
    "prompt_version": (
        "gen_ai.prompt.version",
        "llm.prompt_template.version",
        "langfuse.observation.prompt.version",
    ),
    "environment": (
        "deployment.environment.name",
        "deployment.environment",
        "langfuse.environment",
    ),
    "conversation_id": (
        "gen_ai.conversation.id",
        "session.id",
        "langfuse.session.id",
        "ai.telemetry.metadata.sessionId",
        "traceloop.association.properties.session_id",
    ),
    "user_id": (
        "user.id",
        "enduser.id",
        "langfuse.user.id",
        "ai.telemetry.metadata.userId",
        "traceloop.association.properties.user_id",
    ),
}
# No convention has these, so a span states them as `demur.outcome` and so on.
STATED = (
    *("input", "output", "outcome", "reason", "reason_code", "confidence", "agent"),
    *("prompt_version", "eval_id", "task_id", "golden_id", "golden_set", "trace_url"),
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


def first(span: Span, *names: str) -> Any:
    """The first of these attributes that is set, on the span or else on its resource."""
    for place in (span.attributes, span.resource):
        for name in names:
            if (value := place.get(name)) is not None and value != "":
                return value
    return None


def kind_of(span: Span) -> SpanKind:
    if operation := first(span, "ai.operationId"):
        return _VERCEL_KINDS.get(str(operation).rpartition(".")[2], SpanKind.OTHER)
    if named := first(span, *_KIND_ATTRIBUTES):
        kind = _KINDS.get(str(named).lower(), SpanKind.OTHER)
        # OpenLLMetry calls each of LlamaIndex's steps a task.
        return SpanKind.RETRIEVER if span.name.endswith("Retriever.task") else kind
    # Before `gen_ai.operation.name`, a call to a model was known by these alone.
    is_model = (
        any(name.startswith(_MARKS_OF_A_MODEL) for name in span.attributes)
        or "gen_ai.prompt" in span.attributes
        or any(event["name"] in _EVENTS_OF_A_MODEL for event in span.events)
    )
    if is_model and "embed" not in span.name.lower():
        return SpanKind.MODEL
    return SpanKind.CHAIN if first(span, *INPUTS, *OUTPUTS) else SpanKind.OTHER


def as_name(value: Any) -> str | None:
    text = as_text(value)
    return text.encode()[:MAX_NAME_BYTES].decode(errors="ignore") if text else None


def name_of(span: Span, field: str) -> str | None:
    return as_name(first(span, *NAMES[field]))


def stated_by(span: Span) -> dict[str, Any]:
    return {name: value for name in STATED if (value := first(span, f"demur.{name}")) is not None}


def states_a_field(span: Span) -> bool:
    """A resource's attributes do not count: they are on every span of a service."""
    return any(f"demur.{name}" in span.attributes for name in STATED)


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
