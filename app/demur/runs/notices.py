"""What demur could not read in a run, and what the sender can change to mend it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from demur.rules.messages import read_messages
from demur.rules.providers import read_reply
from demur.rules.vocabulary import Outcome

NOT_RECORDED = "[not recorded]"


@dataclass(frozen=True)
class Notice:
    problem: str
    remedy: str


NO_TEXT = Notice(
    "The trace holds no text.",
    "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY where the agent runs. Under "
    "OpenInference, unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS; under "
    "OpenLLMetry, set TRACELOOP_TRACE_CONTENT=true.",
)
NO_QUESTION = Notice(
    "The trace does not hold the question.",
    "Set the attribute demur.input on the span around the agent.",
)
NO_REPLY = Notice(
    "The run holds no reply.",
    "Post the reply as “output”. In a trace, make all of a turn's calls inside one span, or set "
    "the attribute demur.output on it.",
)
CUT_SHORT = Notice(
    "The sender dropped some of the trace's text, at its limit on a span's attributes.",
    "Set OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=4096 where the agent runs.",
)
UNKNOWN_RESPONSE = Notice(
    "demur cannot read the shape of “response”.",
    "Post the provider's body as it came, or post the reply's text as “output”.",
)
UNKNOWN_MESSAGES = Notice(
    "demur cannot read the shape of “messages”.",
    "Give each message a role and a content.",
)


def notices_of(run: Mapping[str, Any]) -> list[Notice]:
    """`run` is a posted body, with the `input`, `output` and `outcome` that were read from it."""
    notices = []
    if read_reply(run.get("response")).is_unknown:
        notices.append(UNKNOWN_RESPONSE)
    messages = read_messages(run.get("messages"))
    if messages and not any(m.role and (m.text or m.calls or m.results) for m in messages):
        notices.append(UNKNOWN_MESSAGES)
    has_reply = bool((run.get("output") or "").strip())
    is_whole = has_reply and run.get("input") != NOT_RECORDED
    if not is_whole and (run.get("metadata") or {}).get("dropped_attributes"):
        return [*notices, CUT_SHORT]
    if run.get("input") == NOT_RECORDED:
        # A guardrail's span has no text, whatever is set.
        records_text = has_reply or run.get("stop_reason") == "guardrail_intervened"
        return [*notices, NO_QUESTION if records_text else NO_TEXT]
    is_silent = not has_reply and run.get("outcome") == Outcome.UNDETERMINED
    return notices or ([NO_REPLY] if is_silent else [])
