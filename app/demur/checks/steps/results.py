"""What a run's tools returned, as named values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from demur.checks.steps.calls import Call, parsed
from demur.rules.vocabulary import StepType

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_PAIR = re.compile(r"""\b([A-Za-z][\w ]{0,30}?)['"]? ?(?:[:=]| is ) ?['"]?([^\s;'"}]{1,40})""")
_FILLER = frozenset(
    "get fetch lookup look up check read find query current tool call api the your of is has in "
    "result value data output content text".split()
)
_LONGEST_PROSE = 500
_LONGEST_NAME = 100
_DEEPEST = 12


@dataclass(frozen=True)
class StepResult:
    step: int | None
    tool: str
    given: object
    output: object


class Value(NamedTuple):
    result: StepResult
    name: str
    value: object
    # The words of the name that say what the value is.
    words: list[str]

    def __str__(self) -> str:
        shown = str(self.value).lower() if isinstance(self.value, bool) else str(self.value)[:100]
        named = shown if self.name == self.result.tool else f"{self.name[:60]} = {shown}"
        return f"{self.result.tool[:60] or 'A tool'} gave {named}"


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def read_results(posted: Mapping[str, Any], calls: Sequence[Call]) -> list[StepResult]:
    """From the steps or, with none, from the tool messages since the user last spoke."""
    steps = ((call, posted["steps"][call.step]) for call in calls)
    results = [
        StepResult(call.step, _name(step), step.get("input"), call.result)
        for call, step in steps
        if step.get("type", StepType.TOOL) == StepType.TOOL and step.get("output") is not None
    ]
    if results:
        return results
    for message in posted.get("messages") or ():
        if message.get("role") == "user":
            results = []
        elif message.get("role") in ("tool", "function"):
            results.append(StepResult(None, _name(message), None, parsed(message.get("content"))))
    return results


def _name(call: Mapping[str, Any]) -> str:
    return str(call.get("name") or "")[:_LONGEST_NAME]


def read_values(calls: Sequence[Call], results: list[StepResult]) -> list[Value]:
    """A shell's output is left out: it is files and logs, not statements of fact."""
    shell = {call.step for call in calls if call.commands}
    # The rows of a result repeat the same few names.
    words = cache(_telling_words)
    return [
        Value(result, name, value, words(name))
        for result in results
        if not (result.step in shell and "\n" in str(result.output).strip())
        for name, value in _named_values(result, words)
    ]


def _telling_words(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in _FILLER]


def _named_values(
    result: StepResult, words: Callable[[str], list[str]]
) -> list[tuple[str, object]]:
    found: list[tuple[str, object]] = []

    def visit(name: str, value: object, depth: int) -> None:
        if depth > _DEEPEST or value is None:
            return
        if isinstance(value, dict):
            for key, inner in value.items():
                visit(key[:_LONGEST_NAME] if words(key) else name, inner, depth + 1)
        elif isinstance(value, list):
            for inner in value:
                visit(name, inner, depth + 1)
        elif not isinstance(value, str):
            found.append((name, value))
        elif len(value) <= _LONGEST_PROSE:
            pairs = _PAIR.findall(value) if name == result.tool else []
            for key, text in pairs or [(name, value)]:
                found.append((key, text.strip().rstrip(".,")))

    visit(result.tool, result.output, 0)
    return found
