"""A trace's tool calls, as a run's steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from demur.otlp.conventions import completion_of, failure_of, first, prompt_of
from demur.otlp.messages import as_text, unpacked
from demur.otlp.wire import Span
from demur.rules.messages import ToolCall
from demur.rules.vocabulary import StepType

Step = dict[str, Any]


def steps_of(tools: Sequence[Span], models: Sequence[Span]) -> list[Step]:
    """Each tool span, and each call that a model asked for and that has no span of its own."""
    results = {
        call_id: result
        for model in models
        for message in prompt_of(model)
        for call_id, result in message.results
        if call_id
    }
    timed = [(tool.start, _from_span(tool)) for tool in tools]
    timed += [
        (model.end, _step(call.name, call.arguments, results.get(call.id or "")))
        for model, call in _untraced_calls(tools, models)
    ]
    return [step for _, step in sorted(timed, key=lambda entry: entry[0])]


def _untraced_calls(
    tools: Sequence[Span], models: Sequence[Span]
) -> Iterator[tuple[Span, ToolCall]]:
    """A span is tied to its call by id or, failing that, by the tool's name."""
    calls = [
        (model, call) for model in models if (said := completion_of(model)) for call in said.calls
    ]
    asked = {call.id for _, call in calls} - {None}
    traced = {_call_id(tool) for tool in tools} & asked
    by_name = Counter(_tool_name(tool) for tool in tools if _call_id(tool) not in asked)
    for model, call in calls:
        if call.id not in traced:
            by_name[call.name] -= 1
            if by_name[call.name] < 0:
                yield model, call


def _call_id(tool: Span) -> str | None:
    return as_text(first(tool, "gen_ai.tool.call.id", "tool_call.id", "tool.id"))


def _tool_name(tool: Span) -> str | None:
    return as_text(first(tool, "gen_ai.tool.name", "tool.name")) or tool.name


def _from_span(tool: Span) -> Step:
    result = first(tool, "gen_ai.tool.call.result", "output.value")
    if result is None and (failure := failure_of(tool)):
        result = failure["message"]
    step = _step(_tool_name(tool), first(tool, "gen_ai.tool.call.arguments", "input.value"), result)
    exit_code = first(tool, "process.exit.code")
    return step | {"exit_code": exit_code} if type(exit_code) is int else step


def _step(name: str | None, arguments: Any, result: Any) -> Step:
    step = {"type": StepType.TOOL, "name": name, "input": unpacked(arguments), "output": result}
    return {field: value for field, value in step.items() if value is not None}
