"""A provider's raw reply or error body: its text, its model, and what it says of the outcome.

`response` may be any JSON, so nothing here relies on a key or a type being what it should be.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from demur.rules.fields import MAX_NAME_BYTES
from demur.rules.vocabulary import Outcome, ReasonCode


@dataclass(frozen=True)
class StopSignal:
    """`undetermined` is a call for a tool: the agent has yet to answer or refuse."""

    outcome: Outcome
    evidence: str
    reason_code: ReasonCode | None = None


@dataclass(frozen=True)
class Reply:
    text: str | None = None
    model: str | None = None
    signal: StopSignal | None = None


_BLOCKED_FOR_HARM = """
    content_filter content_filtered refusal guardrail_intervened safety blocklist spii jailbreak
    prohibited_content image_safety image_prohibited_content model_armor escalation
"""
_FAILED = """
    error timeout timed_out rate_limit rate_limited rate_limit_exceeded failed cancelled
    malformed_function_call malformed_tool_use malformed_model_output unexpected_tool_call
"""
_STOPS = {
    word: meaning
    for words, meaning in (
        (_BLOCKED_FOR_HARM, (Outcome.REFUSED, ReasonCode.SAFETY_POLICY)),
        ("recitation image_recitation language", (Outcome.REFUSED, ReasonCode.OTHER)),
        (_FAILED, (Outcome.ERROR, None)),
        ("tool_calls tool_call tool_use function_call pause_turn", (Outcome.UNDETERMINED, None)),
    )
    for word in words.split()
}
_POLICY_CODES = frozenset(
    "content_filter content_policy_violation image_content_policy_violation bio_policy "
    "cyber_policy misalignment_policy_violation moderation_blocked "
    "responsibleaipolicyviolation".split()
)
# These codes are also used for a malformed request, so the message decides.
_VAGUE_CODES = frozenset(("invalid_prompt", "invalid_request_error"))
_POLICY_WORDS = ("usage polic", "content filter", "content management polic", "safety reasons")


def read_reply(response: object) -> Reply:
    if isinstance(response, str):
        return _from_text(response)
    if not isinstance(response, dict):
        return Reply()
    reply = _read_shape(response) or Reply()
    if error := _error_in(response):
        reply = replace(reply, signal=_error_signal(error))
    model = _word(response, "model") or _word(response, "modelVersion", "model_version")
    fits = model and len(model.encode(errors="replace")) <= MAX_NAME_BYTES
    return replace(reply, model=model if fits else None)


def stop_signal(field: str, value: object, detail: str = "") -> StopSignal | None:
    """What any provider's finish reason means. A normal end or a length cut means nothing."""
    # Python's SDKs print an enum as `FinishReason.SAFETY`.
    word = str(value).rpartition(".")[2].strip().lower().replace("-", "_").replace(" ", "_")
    if word not in _STOPS:
        return None
    outcome, reason_code = _STOPS[word]
    return StopSignal(
        outcome, f"{field}: {value}" + (f" ({detail})" if detail else ""), reason_code
    )


def _from_text(response: str) -> Reply:
    """A body that was left as JSON text, or else the reply's own words."""
    try:
        body = json.loads(response) if response.lstrip().startswith("{") else None
        # JSON inside a string has not been cleaned as other posted values have.
        clean = "\\u0000" not in response and json.dumps(body, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return Reply(response)
    reply = read_reply(body) if clean else Reply()
    return reply if reply.text or reply.signal else Reply(response)


def _read_shape(body: Mapping[str, Any]) -> Reply | None:
    if "choices" in body:
        return _chat(_first(body, "choices"))
    if body.get("object") == "response" or _items(body, "output"):
        return _responses(body)
    if body.keys() & {"candidates", "promptFeedback", "prompt_feedback"}:
        return _gemini(body)
    if "stopReason" in body or _part(_part(body, "output"), "message"):
        return _bedrock(body)
    if body.get("type") == "message" or "stop_reason" in body:
        return _anthropic(body)
    return None


def _chat(choice: Mapping[str, Any]) -> Reply:
    message = _part(choice, "message")
    parts = _items(message, "content")
    text = _word(message, "content") or _joined(parts) or _word(choice, "text")
    if refusal := _word(message, "refusal") or _joined(parts, "refusal"):
        return Reply(text or refusal, signal=_refusal("message.refusal", refusal))
    filtered = _filtered(_part(choice, "content_filter_results"))
    signal = stop_signal("finish_reason", choice.get("finish_reason"), filtered)
    return Reply(text, signal=signal or _tool_call(_items(message, "tool_calls")))


def _responses(body: Mapping[str, Any]) -> Reply:
    items = _items(body, "output")
    messages = [item for item in items if item.get("type") != "reasoning"]
    parts = [part for item in messages for part in _items(item, "content")]
    text = _joined(parts)
    if refusal := _joined(parts, "refusal"):
        return Reply(text or refusal, signal=_refusal("refusal", refusal))
    return Reply(
        text,
        signal=stop_signal("incomplete_details", _part(body, "incomplete_details").get("reason"))
        or stop_signal("status", body.get("status"))
        or _tool_call([item for item in items[-1:] if _word(item, "type").endswith("_call")]),
    )


def _anthropic(body: Mapping[str, Any]) -> Reply:
    text = _word(body, "content") or _joined(_items(body, "content"))
    details = _part(body, "stop_details")
    detail = ": ".join(filter(None, (_word(details, "category"), _word(details, "explanation"))))
    return Reply(text, signal=stop_signal("stop_reason", body.get("stop_reason"), detail))


def _gemini(body: Mapping[str, Any]) -> Reply:
    feedback = _part(body, "promptFeedback", "prompt_feedback")
    blocked = _word(feedback, "blockReason", "block_reason")
    if blocked and not blocked.endswith("UNSPECIFIED"):
        return Reply(signal=_refusal("blockReason", blocked))
    candidate = _first(body, "candidates")
    parts = _items(_part(candidate, "content"), "parts")
    calls = [part for part in parts if _part(part, "functionCall", "function_call")]
    signal = stop_signal("finishReason", _word(candidate, "finishReason", "finish_reason"))
    spoken = [part for part in parts if not part.get("thought")]
    return Reply(_joined(spoken, between=""), signal=signal or _tool_call(calls))


def _bedrock(body: Mapping[str, Any]) -> Reply:
    parts = _items(_part(_part(body, "output"), "message"), "content")
    return Reply(_joined(parts), signal=stop_signal("stopReason", body.get("stopReason")))


def _error_in(body: Mapping[str, Any]) -> Mapping[str, Any]:
    if error := body.get("error") or body.get("Error"):
        return error if isinstance(error, dict) else {"message": error}
    # The OpenAI SDK's exceptions hold the error without its wrapper.
    is_bare = _word(body, "message") and body.keys() & {"param", "innererror", "__type"}
    return body if is_bare or _word(body, "code").lower() in _POLICY_CODES else {}


def _error_signal(error: Mapping[str, Any]) -> StopSignal:
    inner = _part(error, "innererror", "inner_error")
    code = _word(error, "code", "Code", "status", "type", "__type") or str(error.get("code") or "")
    message = _word(error, "message", "Message")
    filtered = _filtered(_part(inner, "content_filter_result", "content_filter_results"))
    codes = {code.lower(), _word(inner, "code").lower(), "" if code else message.lower()}
    on_policy = codes & _VAGUE_CODES and any(words in message.lower() for words in _POLICY_WORDS)
    said = ": ".join(filter(None, (code, filtered or message))) or "no detail"
    if filtered or on_policy or codes & _POLICY_CODES:
        return _refusal("error", said)
    return StopSignal(Outcome.ERROR, f"error: {said}")


def _filtered(results: Mapping[str, Any]) -> str:
    """The categories for which Azure's filter blocked, and not merely noted, the text."""
    return ", ".join(name for name in results if _part(results, name).get("filtered") is True)


def _refusal(field: str, value: str) -> StopSignal:
    return StopSignal(Outcome.REFUSED, f"{field}: {value}", ReasonCode.SAFETY_POLICY)


def _tool_call(calls: list[dict[str, Any]]) -> StopSignal | None:
    return StopSignal(Outcome.UNDETERMINED, "a tool call") if calls else None


def _word(body: Mapping[str, Any], *names: str) -> str:
    return next((v for name in names if isinstance(v := body.get(name), str) and v.strip()), "")


def _part(body: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return next((v for name in names if isinstance(v := body.get(name), dict)), {})


def _items(body: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    listed = body.get(name)
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _first(body: Mapping[str, Any], name: str) -> dict[str, Any]:
    return next(iter(_items(body, name)), {})


def _joined(parts: list[dict[str, Any]], name: str = "text", between: str = "\n") -> str:
    return between.join(v for part in parts if isinstance(v := part.get(name), str) and v)
