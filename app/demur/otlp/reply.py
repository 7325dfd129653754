"""What the user was told in a trace, and how the turn ended."""

import re
from collections.abc import Sequence
from typing import Any

from demur.formats import payloads
from demur.otlp.conventions import SpanKind, failure_of
from demur.otlp.span_text import SpanText
from demur.otlp.tree import Trace
from demur.rules.messages import Message, ToolCall
from demur.rules.vocabulary import Outcome, ReasonCode

# An SDK raises on a blocked prompt, and a span keeps only the message: older SDKs put the
# provider's code in it, and newer ones just the provider's words.
_BLOCKED = re.compile(r"\b(?:content_filter|(?:bio|cyber)_policy|[a-z_]{1,20}_policy_violation)\b")
_BLOCKED_IN_WORDS = re.compile(r"content (?:management|filtering) polic|our safety system")
_TRIPPED = re.compile(r"tripwire|guardrail.{0,40}\b(?:triggered|blocked|intervened)", re.IGNORECASE)
_TRIPPED_FLAGS = ("tripwire_triggered", "tripwireTriggered", "triggered", "blocked")
_VERDICT = re.compile(
    r"\W*(?:(?:not |un|ir|in)?(?:grounded|relevant|safe|supported|correct|valid|useful)"
    r"|yes|no|true|false|pass|fail|ok|approved|rejected|\d+(?:[./]\d+)?)\W*",
    re.IGNORECASE,
)
_VERDICT_KEY = re.compile("score|grade|verdict|grounded|relevan|hallucinat|passed", re.IGNORECASE)
_GRADING = re.compile(r"\b(?:grade[rs]?|grading|judge|evaluator|classif\w+)\b", re.IGNORECASE)
_EXTRAS = re.compile(
    r"\b(?:suggest|generate|write|create|propose)\b[^.\n]{0,40}"
    r"\b(?:(?:follow.?up|related|next) questions|title)\b",
    re.IGNORECASE,
)
# The tools through which frameworks ask a model for its final, structured reply.
_OUTPUT_TOOLS = ("final_result", "final_answer", "final_output", "set_model_response")
# What LlamaIndex replies when it has no passage to show a model.
_EMPTY_RESPONSE = "Empty Response"
_NOTHING = re.compile(r"\b(?:no|not|nothing|none|empty|unable|sorry)\b|n['’]t\b", re.IGNORECASE)
_LONGEST_STOCK_REPLY = 200


def without_graders(models: Sequence[SpanText]) -> list[SpanText]:
    """A grader gives a verdict, and was told to grade or was shown an earlier model's words."""
    speakers: list[SpanText] = []
    for model in models:
        shown = speakers[-1].said.strip() if speakers else ""
        if not (_gives_verdict(model) and _was_asked_to_grade(model, shown)):
            speakers.append(model)
    return speakers


def _gives_verdict(model: SpanText) -> bool:
    calls = model.completion.calls if model.completion else ()
    said = payloads.parsed(calls[0].arguments if calls else model.said)
    if isinstance(said, dict):
        return any(map(_VERDICT_KEY.search, said)) and not payloads.has_answer_field(said)
    return isinstance(said, str) and len(said) < 40 and bool(_VERDICT.fullmatch(said))


def _was_asked_to_grade(model: SpanText, earlier_reply: str) -> bool:
    asked = payloads.last_question(model.prompt) or ""
    instructions = model.system_prompt or ""
    is_shown = bool(earlier_reply) and earlier_reply in f"{instructions}\n{asked}"
    return is_shown or bool(_GRADING.search(instructions or asked[:200]))


def closing_call(trace: Trace, speakers: Sequence[SpanText]) -> SpanText:
    """The last to end, unless the reply is another's: a title or a summary may be written later."""
    latest_first = sorted(speakers, key=lambda node: node.span.end)[::-1]
    told = _told(trace.path_to(latest_first[0])[:-1])
    authors = (
        m for m in latest_first if told and m.is_model and m.said.strip() == told.text.strip()
    )
    last, *earlier = latest_first
    return next(authors, earlier[0] if earlier and _adds_extras(last, earlier[0]) else last)


def _adds_extras(model: SpanText, earlier: SpanText) -> bool:
    """Whether it was asked for a title or for follow-up questions, once the reply was written."""

    def is_asked(node: SpanText) -> bool:
        prompts = (node.system_prompt, payloads.last_question(node.prompt))
        return any(_EXTRAS.search(text[:120]) for text in prompts if text)

    has_replied = earlier.is_model and payloads.is_statement(earlier.said)
    return model.is_model and has_replied and is_asked(model) and not is_asked(earlier)


def output_fields(trace: Trace, closing: SpanText, found_nothing: bool) -> dict[str, Any]:
    """An outer span has what the user was told, which may not be what the model said."""
    path = trace.path_to(closing)
    reply = _told([node for node in path if not node.is_model])
    if reply and closing.is_model and reply.text != closing.said and _is_graders(trace, reply):
        reply = None
    told = reply.text if reply else _left_in_state(path[0], closing)
    said = closing.said if closing.is_model else ""
    if tripped := _tripped_guardrail(trace, closing):
        held = said or _structured_reply(trace, closing)
        output = None if told == held else told
        return {
            "output": output,
            "draft": held or None,
            "stop_reason": "guardrail_intervened",
            "reason": tripped,
        }
    # An agent that recovered from a failed call, and replied, did not fail.
    if path[0].span.failed or (closing.span.failed and not told):
        return {"output": told, **_failed(path)}
    if not trace.model_calls and _says_nothing_was_found(told or "", found_nothing):
        reason_code = ReasonCode.INSUFFICIENT_CONTEXT
        return {"output": told, "outcome": Outcome.REFUSED, "reason_code": reason_code}
    if not closing.is_model:
        return {"output": told, "stop_reason": closing.finish_reason, "response": _refusal(reply)}
    reason, completion = closing.finish_reason, closing.completion
    if closing.span.failed or (completion and completion.calls):
        if text := told or _structured_reply(trace, closing):
            return {"output": text}
        # Text that comes with a tool call is not the final reply.
        return {"stop_reason": reason or "tool_call", "response": closing.response or said or None}
    response = closing.response or _refusal(completion) or _refusal(reply)
    return {"output": told or said or None, "stop_reason": reason, "response": response}


def output_call(trace: Trace, closing: SpanText) -> ToolCall | None:
    """The call that is the model's structured reply: no tool is run for it."""
    calls = closing.completion.calls if closing.is_model and closing.completion else ()
    if len(calls) != 1:
        return None
    [call] = calls
    if (call.name or "").startswith(_OUTPUT_TOOLS):
        return call
    if any(tool.span.start >= closing.span.end for tool in trace.of_kind(SpanKind.TOOL)):
        return None
    arguments = payloads.parsed(call.arguments)
    returned = [node.output for node in trace.path_to(closing)[:-1]]
    returned += [each.get("outputs") for each in returned if isinstance(each, dict)]
    is_returned = bool(arguments) and arguments in returned
    return call if is_returned or payloads.has_answer_field(arguments) else None


def _structured_reply(trace: Trace, closing: SpanText) -> str | None:
    call = output_call(trace, closing)
    return payloads.structured_text(call.arguments) if call else None


def _left_in_state(root: SpanText, closing: SpanText) -> str | None:
    """A graph's stock reply, where no model spoke, or one only graded or reworded the question."""
    if root.is_model or not isinstance(state := root.output, dict):
        return None
    is_step = closing.said in state.values() and not payloads.is_statement(closing.said)
    if closing.is_model and not (_gives_verdict(closing) or (closing.said and is_step)):
        return None
    return payloads.last_statement({k: v for k, v in state.items() if v != root.question})


def _told(outer: Sequence[SpanText]) -> Message | None:
    return next((node.reply for node in outer if node.reply), None)


def _is_graders(trace: Trace, reply: Message) -> bool:
    if not _VERDICT.fullmatch(reply.text[:40]):
        return False
    speakers = without_graders(trace.model_calls)
    return any(m.said == reply.text and m not in speakers for m in trace.model_calls)


def _refusal(message: Message | None) -> dict[str, str] | None:
    return (
        {"role": "assistant", "refusal": message.refusal} if message and message.refusal else None
    )


def _tripped_guardrail(trace: Trace, closing: SpanText) -> str | None:
    """What tripped, unless the agent went on to call its model again."""
    for node in trace.nodes:
        if closing.is_model and node.span.end < closing.span.start:
            continue
        failure = failure_of(node.span)
        if failure and _TRIPPED.search(" ".join(failure.values())):
            return failure["message"]
        result = node.output if node.kind == SpanKind.CHECK else None
        if isinstance(result, dict) and any(result.get(flag) is True for flag in _TRIPPED_FLAGS):
            return f"Guardrail triggered: {node.span.name}"
    return None


def _says_nothing_was_found(told: str, found_nothing: bool) -> bool:
    """The words count too: a model that is not traced may have answered without any passage."""
    is_stock = len(told) <= _LONGEST_STOCK_REPLY and bool(_NOTHING.search(told))
    return told == _EMPTY_RESPONSE or (found_nothing and is_stock)


def _failed(path: Sequence[SpanText]) -> dict[str, Any]:
    error = next(filter(None, (failure_of(node.span) for node in reversed(path))), {})
    text = " ".join(error.values())
    if (code := _BLOCKED.search(text)) or _BLOCKED_IN_WORDS.search(text):
        return {"response": {"error": error | {"code": code[0] if code else "content_filter"}}}
    return {"response": {"error": error}, "outcome": Outcome.ERROR}
