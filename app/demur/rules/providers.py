"""A provider's raw reply or error body: its text, its model, and what it says of the outcome.

`response` may be any JSON, so nothing here relies on a key or a type being what it should be.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from demur.rules.fields import MAX_NAME_BYTES
from demur.rules.messages import Message, is_message, read_message, read_messages, without_reasoning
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
    # Whether there was a body, in no shape that is known here.
    is_unknown: bool = False


_BLOCKED_FOR_HARM = """
    content_filter content_filtered refusal guardrail_intervened safety blocklist spii jailbreak
    prohibited_content image_safety image_prohibited_content model_armor escalation error_toxic
"""
_FAILED = """
    error error_limit timeout timed_out rate_limit rate_limited rate_limit_exceeded failed cancelled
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
_GUARDRAIL_ACTIONS = ("amazon-bedrock-guardrailAction", "guardrailAction")


def read_reply(response: object) -> Reply:
    if isinstance(response, str):
        return _from_text(response)
    if not isinstance(response, dict):
        last = read_messages(response)[-1:]
        if last and last[0].role == "assistant":
            return _said(last[0])
        return Reply(is_unknown=bool(response))
    if inner := _wrapped(response):
        return read_reply(inner)
    reply = _read_shape(response) or Reply(is_unknown=bool(response))
    if error := _error_in(response):
        reply = Reply(reply.text, signal=_error_signal(error))
    elif _word(response, *_GUARDRAIL_ACTIONS).endswith("INTERVENED"):
        reply = Reply(reply.text, signal=_refusal("guardrailAction", "INTERVENED"))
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


def signal_of(message: Message) -> StopSignal | None:
    if message.refusal:
        return _refusal("message.refusal", message.refusal)
    return stop_signal("finish_reason", message.finish_reason) or _tool_call(message.calls)


def _from_text(response: str) -> Reply:
    """A body that was left as JSON text, or else the reply's own words."""
    try:
        body = json.loads(response) if response.lstrip().startswith("{") else None
        # JSON inside a string has not been cleaned as other posted values have.
        clean = "\\u0000" not in response and json.dumps(body, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return Reply(without_reasoning(response))
    reply = read_reply(body) if clean else Reply()
    return reply if reply.text or reply.signal else Reply(without_reasoning(response))


def _wrapped(body: Mapping[str, Any]) -> Mapping[str, Any]:
    """The reply inside a stream's last event, or inside a line of a batch's results."""
    if "status_code" in body:
        return _part(body, "body")
    if "custom_id" in body and (result := _part(body, "result")):
        return _part(result, "message", "error") or {"error": _word(result, "type")}
    is_line = body.keys() & {"custom_id", "key", "request", "recordId"}
    if is_line or _word(body, "type").startswith("response."):
        return _part(body, "response", "modelOutput")
    return {}


def _read_shape(body: Mapping[str, Any]) -> Reply | None:
    if "choices" in body:
        return _chat(_first(body, "choices"))
    if body.get("object") == "interaction":
        return _listed(body, _items(body, "steps") or [_assistant(body.get("outputs"))])
    if body.get("object") == "response" or _items(body, "output"):
        return _listed(body, _items(body, "output"))
    if body.keys() & {"candidates", "promptFeedback", "prompt_feedback"}:
        return _gemini(body)
    if "stopReason" in body or _part(_part(body, "output"), "message"):
        message = read_message(_part(_part(body, "output"), "message"), "assistant")
        return _said(message, stop_signal("stopReason", body.get("stopReason")))
    if body.get("type") == "message" or {"stop_reason", "content"} <= body.keys():
        return _anthropic(body)
    if is_message(body) and (message := read_message(body)).role == "assistant":
        return _said(message)
    if is_message(body.get("message")):  # Ollama's chat, Cohere's, or one of OpenAI's choices.
        return _chat(body)
    if isinstance(generations := body.get("generations"), list) and generations:
        batch = generations[0] if isinstance(generations[0], list) else generations
        first = _first({"generations": batch}, "generations")
        return _chat(_part(first, "generation_info", "generationInfo") | first)
    return _completion(body)


def _completion(body: Mapping[str, Any]) -> Reply | None:
    """Plain text under a key. The key beside it tells the provider's body from anyone's JSON."""
    first = _first(body, "results") or _first(body, "outputs") or body
    stops = [name for name in ("completionReason", "finish_reason", "stop_reason") if name in first]
    marked = (
        (_word(_part(body, "output"), "text"), {"citations", "sessionId", "guardrailAction"}),
        (_word(body, "response"), {"done", "done_reason"}),
        (_word(first, "text", "generation", "completion"), {"generation_id", *stops}),
        (_word(first, "outputText"), {"outputText"}),
    )
    text = next((text for text, marks in marked if text and marks & first.keys()), "")
    signal = stop_signal(stops[0], first[stops[0]]) if stops else None
    return Reply(without_reasoning(text), signal=signal) if text or signal else None


def _said(message: Message, signal: StopSignal | None = None) -> Reply:
    """A message's own refusal comes before the `signal` that stands beside it."""
    own = signal_of(message)
    return Reply(message.text, signal=own if message.refusal else signal or own)


def _assistant(content: object) -> dict[str, Any]:
    return {"role": "assistant", "content": content}


def _chat(choice: Mapping[str, Any]) -> Reply:
    message = _part(choice, "message") or _assistant(choice.get("text"))
    filtered = _filtered(_part(choice, "content_filter_results"))
    signal = stop_signal("finish_reason", choice.get("finish_reason"), filtered)
    return _said(read_message(message, "assistant"), signal)


def _listed(body: Mapping[str, Any], items: list[dict[str, Any]]) -> Reply:
    """OpenAI's Responses and Gemini's Interactions list what the model thought, did and said."""
    said = [m for m in read_messages(items, "assistant") if m.role == "assistant"]
    text = "\n".join(filter(None, (message.text for message in said)))
    if refusal := "\n".join(filter(None, (message.refusal for message in said))):
        return Reply(text, signal=_refusal("refusal", refusal))
    calls = [item for item in items[-1:] if _word(item, "type").endswith("_call")]
    return Reply(
        text,
        signal=stop_signal("incomplete_details", _part(body, "incomplete_details").get("reason"))
        or stop_signal("status", body.get("status"))
        or _tool_call(calls or (said[-1].calls if said else ())),
    )


def _anthropic(body: Mapping[str, Any]) -> Reply:
    details = _part(body, "stop_details")
    detail = ": ".join(filter(None, (_word(details, "category"), _word(details, "explanation"))))
    signal = stop_signal("stop_reason", body.get("stop_reason"), detail)
    return _said(read_message(body, "assistant"), signal)


def _gemini(body: Mapping[str, Any]) -> Reply:
    feedback = _part(body, "promptFeedback", "prompt_feedback")
    blocked = _word(feedback, "blockReason", "block_reason")
    if blocked and not blocked.endswith("UNSPECIFIED"):
        return Reply(signal=_refusal("blockReason", blocked))
    candidate = _first(body, "candidates")
    signal = stop_signal("finishReason", _word(candidate, "finishReason", "finish_reason"))
    return _said(read_message(_part(candidate, "content"), "assistant", between=""), signal)


def _error_in(body: Mapping[str, Any]) -> Mapping[str, Any]:
    if error := body.get("error") or body.get("Error"):
        return error if isinstance(error, dict) else {"message": error}
    # The OpenAI SDK's exceptions hold the error without its wrapper.
    has_marks = body.get("type") == "error" or body.keys() & {"param", "innererror", "__type"}
    is_bare = _word(body, "message") and has_marks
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


def _tool_call(calls: Sequence[object]) -> StopSignal | None:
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
