"""A run's steps in one shape, however the agent's framework wrote them."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.checks.steps.shell import Command, split_commands, unwrap
from demur.checks.steps.strength import verification
from demur.formats.decoding import storable
from demur.rules.run_size import MOST_VALUES, count_values
from demur.rules.vocabulary import StepType

_COMMAND_KEYS = ("command", "cmd", "commands", "script", "check", "keystrokes")
_SHELL_TOOL = re.compile(
    r"bash|shell|terminal|command|cmd|exec|console|verif|check$|^(?:sh|run|tool)$", re.IGNORECASE
)
_READING_TOOL = re.compile(
    r"read|view|open|search|grep|glob|edit|write|create|patch|^(?:cat|ls)$", re.IGNORECASE
)
_PROSE_WORD = re.compile(r"[\w./:=-]+")
_DEEPEST = 20
_MOST_READ = 100_000
_MOST_WORDS = 200_000
_LONGEST_DECLARATION = 2000


@dataclass(frozen=True)
class Call:
    """A tool call, or the declaration of a check that the agent means to make."""

    step: int
    declares: bool
    # The command as it was written.
    line: str
    # Empty for a tool that is no shell.
    commands: list[Command]
    exit_code: int | None
    # What it returned, with any JSON in it parsed.
    result: object
    # The same, but as it was written unless it may hold the exit code.
    printed: object

    @cached_property
    def output(self) -> str:
        return _head_and_tail(_text(self.printed))


def read_calls(posted: Mapping[str, Any]) -> list[Call]:
    """Empty if there are too many commands to hold, since a part could lead to a false finding."""
    calls, words = [], 0
    for index, step in enumerate(posted.get("steps") or ()):
        if step.get("type") != StepType.MESSAGE:
            calls.append(call := _call(index, step))
            words += sum(1 + len(command.arguments) for command in call.commands)
            if words > _MOST_WORDS:
                return []
    return calls


def parsed(value: object) -> object:
    """Frameworks often record arguments and results as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        if len(value) > MOST_VALUES and count_values(value) > MOST_VALUES:
            return value
        try:
            return _sanitised(json.loads(value), _DEEPEST)
        except (ValueError, RecursionError):
            return value
    return value


def _sanitised(value: object, levels: int) -> object:
    """JSON inside a string skips ingest's limits: it may be too deep, or hold a lone surrogate."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        inner = value.items() if levels else ()
        return {storable(key): _sanitised(each, levels - 1) for key, each in inner}
    if isinstance(value, list):
        return [_sanitised(each, levels - 1) for each in value if levels]
    return value


def _call(index: int, step: Mapping[str, Any]) -> Call:
    name, line, result = (
        step.get("name") or "",
        _line(parsed(step.get("input"))),
        step.get("output"),
    )
    exit_code, fields = step.get("exit_code"), parsed(result)
    if exit_code is None and isinstance(fields, dict):
        codes = [fields.get(key) for key in ("exit_code", "returncode", "exitCode")]
        exit_code = next((code for code in codes if isinstance(code, int)), None)
        result = fields
    line = line[:_MOST_READ]
    if step.get("type") == StepType.DECLARE:
        line = line or _head_and_tail(_text(result)) or name
        return Call(index, exit_code is None, line, _declared(line), exit_code, fields, result)
    line, commands = _commands(name, line, exit_code)
    return Call(index, False, line, commands, exit_code, fields, result)


def _commands(name: str, line: str, exit_code: int | None) -> tuple[str, list[Command]]:
    commands = split_commands(line)
    if not name or _SHELL_TOOL.search(name):
        return line, commands
    if _READING_TOOL.search(name):
        return line or name, []
    if any(verification(each) and (each.arguments or each.program == name) for each in commands):
        return line, commands
    if commands and (exit_code is not None or commands[0].program == name):
        named = split_commands(f"{name} {line}")
        if not line.startswith(("-", "test")) or not any(map(verification, named)):
            return line, commands
    # The tool may itself be the check, as `pytest` or `run_tests` is.
    whole = f"{name} {line}".strip()
    named = split_commands(whole)
    return (whole, named) if any(map(verification, named[:1])) else (line or name, [])


def _declared(line: str) -> list[Command]:
    """A declaration is a command, or a sentence that names one."""
    commands = split_commands(line)
    if any(map(verification, commands)):
        return commands
    words = [word.rstrip(".:") for word in _PROSE_WORD.findall(line[:_LONGEST_DECLARATION])]
    for at, word in enumerate(words):
        named = unwrap(words[at : at + 3])
        if word not in ("test", "tests", "make", "just") and any(map(verification, named)):
            return named
    return commands


def _line(given: object) -> str:
    if isinstance(given, dict):
        return _line(next((given[key] for key in _COMMAND_KEYS if given.get(key)), None))
    if isinstance(given, list) and given and all(isinstance(word, str) for word in given):
        return "\n".join(given) if " " in given[0] else shlex.join(given)
    return given if isinstance(given, str) else ""


def _text(result: object) -> str:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list):
        return "\n".join(filter(None, map(_text, result)))
    return result if isinstance(result, str) else ""


def _head_and_tail(output: str) -> str:
    """A failure shows at the start or the end of a long log."""
    half = _MOST_READ // 2
    return output if len(output) <= _MOST_READ else f"{output[:half]}\n{output[-half:]}"
