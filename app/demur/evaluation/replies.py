"""What an agent sent back, as the fields of a run."""

import json
from typing import Any

from demur.rules.providers import read_reply
from demur.rules.vocabulary import Outcome

_MARKS_OF_A_RUN = {"output", "answer", "outcome", "status", "response"}
_REPORTABLE = _MARKS_OF_A_RUN | {
    *("reason", "reason_code", "context", "confidence", "reasoning", "draft", "steps"),
    *("stop_reason", "model", "cost_usd", "metadata"),
}


class CallError(Exception):
    """The agent gave neither an answer nor a refusal."""


class RateLimitedError(CallError):
    def __init__(self, retry_after: float) -> None:
        super().__init__("The endpoint answered 429.")
        self.retry_after = retry_after


def read_agent_reply(text: str) -> dict[str, Any]:
    """A provider's raw reply, a run's fields, or else the answer itself."""
    body = _object_in(text)
    if _is_from_a_provider(body):
        return {"response": body}
    if body.keys() & _MARKS_OF_A_RUN:
        return {name: value for name, value in body.items() if name in _REPORTABLE}
    return {"output": text.strip()}


def read_completion(text: str) -> dict[str, Any]:
    if not _is_from_a_provider(body := _object_in(text)):
        raise CallError("The reply was not a chat completion.")
    return {"response": body}


def read_failure(status: int, text: str) -> dict[str, Any]:
    """A content filter refuses with an error status. No other body is kept: it may quote a key."""
    signal = read_reply(body := _object_in(text)).signal
    if signal and signal.outcome == Outcome.REFUSED:
        return {"response": body}
    raise CallError(f"The endpoint answered {status}.")


def _is_from_a_provider(body: dict[str, Any]) -> bool:
    reply = read_reply(body)
    speaks_for_itself = any(isinstance(body.get(n), str) for n in ("output", "answer", "outcome"))
    return "choices" in body or (bool(reply.text or reply.signal) and not speaks_for_itself)


def _object_in(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}
