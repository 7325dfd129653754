"""Langfuse's exports: each trace is a run."""

import re
from typing import Any

from demur.errors import InvalidInputError
from demur.formats import chat, payloads
from demur.formats.json_access import (
    Fields,
    amount,
    as_text,
    dig,
    mapping,
    objects,
    present,
    string,
    unwrapped,
)
from demur.rules.messages import Message, final_message, read_messages
from demur.rules.vocabulary import Outcome

_TRACE_MARKS = {"bookmarked", "htmlPath", "observations"}
_PROVIDER_KEYS = {"choices", "candidates", "promptFeedback", "stop_reason", "stopReason", "object"}


def is_trace(value: Fields) -> bool:
    """A download of one trace, or a row of the trace table or of the API."""
    if "observations" in value and value.keys() <= {"trace", "observations", "scores"}:
        return True
    marked = value.keys() & _TRACE_MARKS or {"projectId", "sessionId", "release"} <= value.keys()
    return bool(marked) and {"id", "timestamp"} <= value.keys()


def is_observation(value: Fields) -> bool:
    return {"traceId", "parentObservationId", "startTime"} <= _camel_case(value).keys()


def trace_id(observation: Fields) -> object:
    return observation.get("traceId") or observation.get("trace_id")


def _camel_case(observation: Fields) -> Fields:
    """An export to blob storage has its names in snake case."""
    return {re.sub("_([a-z])", lambda m: m[1].upper(), k): v for k, v in observation.items()}


def to_run(document: Fields) -> Fields:
    trace = mapping(document.get("trace")) or document
    seen = objects(document.get("observations") or trace.get("observations"))
    seen = list(map(_camel_case, seen))
    seen.sort(key=lambda observation: string(observation.get("startTime")))
    calls = [o for o in seen if o.get("type") == "GENERATION"]
    roots = [o for o in seen if not o.get("parentObservationId")]
    first, last_call = (roots or seen or [{}])[0], (calls or [{}])[-1]
    # Prefer what the user sent and saw to what passed between the agent and its model.
    prompt = next(filter(None, (_prompt(o.get("input")) for o in [trace, *roots, *calls])), None)
    if prompt is None:
        cause = "is missing: a trace of 350 or more observations is downloaded without its text"
        raise InvalidInputError.because(cause if len(seen) >= 350 else "is missing", "input")
    replies = [found for o in [trace, *roots, last_call] if (found := _reply(o.get("output")))]
    reply = next((found for found in replies if "output" in found), replies[0] if replies else {})
    failed = not reply and any(o.get("level") == "ERROR" for o in [trace, *seen])
    model_call = _prompt(last_call.get("input")), _reply(last_call.get("output"))
    details = present(
        system_prompt=model_call[0].get("system_prompt"),
        stop_reason=model_call[1].get("stop_reason"),
        id=trace.get("id") or first.get("traceId"),
        outcome=Outcome.ERROR if failed else None,
        agent=trace.get("name") or first.get("traceName") or first.get("name"),
        model=last_call.get("model") or last_call.get("providedModelName"),
        prompt_version=trace.get("version") or last_call.get("promptVersion"),
        environment=trace.get("environment") or first.get("environment"),
        conversation_id=trace.get("sessionId") or first.get("sessionId"),
        user_id=trace.get("userId") or first.get("userId"),
        started_at=unwrapped(trace.get("timestamp") or first.get("startTime")),
        latency_ms=amount(trace.get("latency"), 1000) or amount(first.get("latencyMs")),
        cost_usd=amount(trace.get("totalCost")),
        tags=unwrapped(trace.get("tags") or first.get("tags")),
        metadata=mapping(unwrapped(trace.get("metadata"))),
        steps=[_step(o) for o in seen if o.get("type") == "TOOL"],
    )
    return details | prompt | reply | _context(seen)


def _prompt(raw: object) -> Fields:
    value = unwrapped(raw)
    listed = dig(value, "messages") or dig(value, "contents") or dig(value, "input") or value
    if fields := chat.prompt_fields(listed if isinstance(listed, list) else objects([listed])):
        return fields if "input" in fields else {}
    return present(input=payloads.question_in(value) or as_text(value or None))


def _reply(raw: object) -> Fields:
    value = unwrapped(raw)
    if mapping(value).keys() & _PROVIDER_KEYS:
        return {"response": value} | _spoken(_provider_messages(value))
    if told := payloads.reply_in(value):
        return _reply_fields(told)
    messages = [m for m in payloads.messages_in(value) if m.role in ("user", "assistant")]
    if messages:  # They end before a reply, or with one that was filtered.
        return _reply_fields(final_message(messages))
    return present(output=as_text(value or None))


def _provider_messages(reply: Fields) -> list[Fields]:
    for choice in objects(reply.get("choices") or reply.get("candidates")):
        return [choice | mapping(choice.get("message") or choice.get("content"))]
    return objects(reply.get("output")) or [mapping(dig(reply, "output", "message")) or reply]


def _spoken(messages: list[Fields]) -> Fields:
    return _reply_fields(final_message(read_messages(messages)))


def _reply_fields(last: Message | None) -> Fields:
    if last is None:
        return {}
    refused = Outcome.REFUSED if last.refusal else None
    return present(output=last.reply, outcome=refused, stop_reason=last.finish_reason)


def _named(value: object, keys: tuple[str, ...]) -> str:
    return next(filter(None, (string(dig(value, key)) for key in keys)), "")


def _step(observation: Fields) -> Fields:
    output = unwrapped(observation.get("output")) or observation.get("statusMessage")
    return chat.tool_step(observation.get("name"), observation.get("input"), output)


def _context(observations: list[Fields]) -> Fields:
    """An empty context means "nothing found", so it is set only if a retriever has an output."""
    outputs = [unwrapped(o.get("output")) for o in observations if o.get("type") == "RETRIEVER"]
    found = [output for output in outputs if output is not None]
    return {"context": [text for output in found for text in _passages(output)]} if found else {}


def _passages(output: Any) -> list[str]:
    documents = mapping(output).get("documents", output)
    keys = ("page_content", "pageContent", "content", "text")
    listed = documents if isinstance(documents, list) else [documents]
    return [text for entry in listed if (text := _named(entry, keys) or as_text(entry))]
