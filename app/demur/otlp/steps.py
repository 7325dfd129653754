"""A trace's tool calls, as a run's steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from demur.otlp.conventions import INPUTS, OUTPUTS, failure_of, first
from demur.otlp.messages import as_text, event_messages, unpacked
from demur.otlp.span_text import SpanText
from demur.otlp.wire import Span
from demur.rules.messages import ToolCall, is_message, read_message
from demur.rules.vocabulary import StepType

Step = dict[str, Any]


def steps_of(
    tools: Sequence[Span], models: Sequence[SpanText], reply: ToolCall | None
) -> list[Step]:
    """Each tool span, and each call that has no span of its own and is not the `reply`."""
    untraced = [(m, call) for m, call in _untraced_calls(tools, models) if call is not reply]
    results = _results(models, {call.id for _, call in untraced if call.id})
    timed = [(tool.start, _from_span(tool)) for tool in tools]
    timed += [
        (model.span.end, _step(call.name, call.arguments, results.get(call.id or "")))
        for model, call in untraced
    ]
    return [step for _, step in sorted(timed, key=lambda entry: entry[0])]


def _results(models: Sequence[SpanText], call_ids: set[str]) -> dict[str, Any]:
    """What these calls gave, as last shown to a model. The last prompt usually has them all."""
    results: dict[str, Any] = {}
    for model in reversed(models):
        if call_ids <= results.keys():
            break
        shown = (each for message in model.prompt for each in message.results)
        results = {call_id: result for call_id, result in shown if call_id} | results
    return results


def _untraced_calls(
    tools: Sequence[Span], models: Sequence[SpanText]
) -> Iterator[tuple[SpanText, ToolCall]]:
    """A span is tied to its call by id or, failing that, by the tool's name."""
    calls = [(model, call) for model in models if (said := model.completion) for call in said.calls]
    asked = {call.id for _, call in calls} - {None}
    traced = {_call_id(tool) for tool in tools} & asked
    by_name = Counter(_tool_name(tool) for tool in tools if _call_id(tool) not in asked)
    for model, call in calls:
        if call.id not in traced:
            by_name[call.name] -= 1
            if by_name[call.name] < 0:
                yield model, call


def _call_id(tool: Span) -> str | None:
    return as_text(first(tool, "gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"))


def _tool_name(tool: Span) -> str | None:
    names = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
    return as_text(first(tool, *names)) or tool.name


def _from_span(tool: Span) -> Step:
    arguments = first(tool, "gen_ai.tool.call.arguments", "ai.toolCall.args", *INPUTS)
    result = first(tool, "gen_ai.tool.call.result", "ai.toolCall.result", *OUTPUTS)
    if "traceloop.span.kind" in tool.attributes:
        arguments, result = _inside(arguments, "inputs"), _inside(result, "output")
    arguments = _event_text(tool, "input") if arguments is None else arguments
    result = _event_text(tool, "output") if result is None else result
    if result is None and (failure := failure_of(tool)):
        result = failure["message"]
    step = _step(_tool_name(tool), arguments, result)
    exit_code = first(tool, "process.exit.code")
    return step | {"exit_code": exit_code} if type(exit_code) is int else step


def _inside(value: Any, key: str) -> Any:
    """OpenLLMetry wraps a tool's arguments and its result with the tracer's own details."""
    fields = unpacked(value)
    inner = fields.get(key, value) if isinstance(fields, dict) else value
    return read_message(inner).text if is_message(inner) else inner


def _event_text(tool: Span, side: str) -> str | None:
    return next((m.text for m in event_messages(tool.events, side) if m.text), None)


def _step(name: str | None, arguments: Any, result: Any) -> Step:
    step = {"type": StepType.TOOL, "name": name, "input": unpacked(arguments), "output": result}
    return {field: value for field, value in step.items() if value is not None}
