"""LangSmith's exports. Each row is a span, which is read as Langfuse's observations are."""

from datetime import datetime

from demur.formats.json_access import Fields, amount, dig, mapping, present, string, unwrapped
from demur.importing.readers import langfuse

_TYPES = {"llm": "GENERATION", "retriever": "RETRIEVER", "tool": "TOOL"}
# A row's own `session_id` is the project. A conversation is named in its metadata.
_THREAD_KEYS = ("thread_id", "conversation_id", "session_id")


def is_span(value: Fields) -> bool:
    return {"run_type", "inputs"} <= value.keys()


def trace_id(span: Fields) -> object:
    return span.get("trace_id") or span.get("id")


def to_run(trace: Fields) -> Fields:
    spans = trace["observations"]
    root = next((span for span in spans if not span.get("parent_run_id")), spans[0])
    metadata = _metadata(root)
    details = present(
        id=trace_id(root),
        name=root.get("name"),
        timestamp=root.get("start_time"),
        sessionId=next(filter(None, map(metadata.get, _THREAD_KEYS)), None),
        userId=metadata.get("user_id"),
        latency=_seconds(root),
        totalCost=amount(root.get("total_cost")),
        tags=root.get("tags"),
        metadata=metadata,
    )
    return langfuse.to_run({"trace": details, "observations": list(map(_observation, spans))})


def _metadata(span: Fields) -> Fields:
    return mapping(dig(unwrapped(span.get("extra")), "metadata") or unwrapped(span.get("metadata")))


def _seconds(span: Fields) -> float | None:
    try:
        start, end = (datetime.fromisoformat(span[name]) for name in ("start_time", "end_time"))
        return (end - start).total_seconds()
    except (KeyError, TypeError, ValueError):
        return None


def _observation(span: Fields) -> Fields:
    return {
        "type": _TYPES.get(string(span.get("run_type")), "SPAN"),
        "name": span.get("name"),
        "parentObservationId": span.get("parent_run_id"),
        "startTime": span.get("start_time"),
        "model": _metadata(span).get("ls_model_name"),
        "input": span.get("inputs"),
        "output": _output(unwrapped(span.get("outputs")) or None),
        "level": "ERROR" if span.get("error") else None,
    }


def _output(outputs: object) -> object:
    """Without the wrappers that LangChain puts around a model's reply or a function's result."""
    if generation := dig(outputs, "generations"):
        while isinstance(generation, list) and generation:
            generation = generation[0]
        return dig(generation, "message") or dig(generation, "text")
    return mapping(outputs)["output"] if mapping(outputs).keys() == {"output"} else outputs
