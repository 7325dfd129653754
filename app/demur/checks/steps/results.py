"""What a run's tools returned, as named values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from demur.checks.steps.calls import parsed, read_calls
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


@dataclass(frozen=True)
class Value:
    result: StepResult
    name: str
    value: object

    @property
    def words(self) -> list[str]:
        return [word for word in words_of(self.name) if word not in _FILLER]

    def __str__(self) -> str:
        shown = str(self.value).lower() if isinstance(self.value, bool) else str(self.value)[:100]
        named = shown if self.name == self.result.tool else f"{self.name[:60]} = {shown}"
        return f"{self.result.tool[:60] or 'A tool'} gave {named}"


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def read_results(posted: Mapping[str, Any]) -> list[StepResult]:
    """From the steps or, with none, from the tool messages since the user last spoke."""
    results = [
        StepResult(index, _name(step), step.get("input"), parsed(step["output"]))
        for index, step in enumerate(posted.get("steps") or ())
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


def read_values(posted: Mapping[str, Any], results: list[StepResult]) -> list[Value]:
    """A shell's output is left out: it is files and logs, not statements of fact."""
    shell = {call.step for call in read_calls(posted) if call.commands}
    return [
        value
        for result in results
        if not (result.step in shell and "\n" in str(result.output).strip())
        for value in _values(result, result.tool, result.output, 0)
    ]


def _values(result: StepResult, name: str, value: object, depth: int) -> Iterator[Value]:
    if depth > _DEEPEST or value is None:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            is_filler = _FILLER.issuperset(words_of(key))
            yield from _values(result, name if is_filler else key[:_LONGEST_NAME], inner, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _values(result, name, inner, depth + 1)
    elif not isinstance(value, str):
        yield Value(result, name, value)
    elif len(value) <= _LONGEST_PROSE:
        pairs = _PAIR.findall(value) if name == result.tool else []
        for key, text in pairs or [(name, value)]:
            yield Value(result, key, text.strip().rstrip(".,"))
