"""One object, an array, or NDJSON, as a list of records."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from demur.errors import InvalidInputError, Problem
from demur.formats.decoding import storable

DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Record:
    """A value from a file or a request, with its place. `problem` is set if it is unreadable."""

    value: Any
    index: int | None = None
    line: int | None = None
    problem: Problem | None = None

    def fields(self, max_nesting: int) -> dict[str, Any]:
        if self.problem:
            raise InvalidInputError(self.problem)
        if not isinstance(self.value, dict):
            raise InvalidInputError.because("must be a JSON object")
        return clean_object(self.value, max_nesting)

    def locate(self, error: InvalidInputError) -> list[Problem]:
        return [problem.at(self.index, self.line) for problem in error.problems]


def read_records(text: str, max_nesting: int, *, by_line: bool = False) -> list[Record]:
    """The content decides between JSON and NDJSON; `by_line` only settles an unreadable start."""
    if not text.strip():
        raise InvalidInputError.because("there is nothing to read: it is empty")
    try:
        document = parse_json(text, max_nesting)
    except InvalidInputError:
        if by_line or _opens_with_a_record(text, max_nesting):
            # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
            return list(read_lines(text.split("\n"), max_nesting))
        raise
    values = document if isinstance(document, list) else [document]
    return [Record(value, index) for index, value in enumerate(values)]


def parse_json(text: str, max_nesting: int) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise explain(error, max_nesting) from None


def explain(error: ValueError | RecursionError, max_nesting: int) -> InvalidInputError:
    """What the JSON decoder raised, in a user's words."""
    if isinstance(error, json.JSONDecodeError):
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return InvalidInputError.because(cause, line=error.lineno)
    if isinstance(error, RecursionError):
        return InvalidInputError.because(_too_deep(max_nesting))
    return InvalidInputError.because("a number has too many digits")


def clean_object(fields: dict[str, Any], max_nesting: int) -> dict[str, Any]:
    """A copy that any database can store and that can be written back as strict JSON."""
    cleaned = {}
    for name, value in fields.items():
        try:
            cleaned[storable(name)] = (
                storable(value) if type(value) is str else _clean(value, max_nesting - 1)
            )
        except RecursionError:
            raise InvalidInputError.because(_too_deep(max_nesting), storable(name)) from None
    return cleaned


def _clean(value: Any, levels_left: int) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, list | dict):
        return value
    if levels_left == 0:
        raise RecursionError
    if isinstance(value, list):
        return [_clean(entry, levels_left - 1) for entry in value]
    return {storable(name): _clean(entry, levels_left - 1) for name, entry in value.items()}


def _too_deep(max_nesting: int) -> str:
    return f"is nested more than {max_nesting} levels deep"


def _opens_with_a_record(text: str, max_nesting: int) -> bool:
    try:
        return isinstance(parse_json(text.lstrip().partition("\n")[0], max_nesting), dict)
    except InvalidInputError:
        return False


def read_lines(lines: Iterable[str], max_nesting: int) -> Iterator[Record]:
    filled = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    for index, (number, line) in enumerate(filled):
        try:
            value, problem = parse_json(line.lstrip("\ufeff").rstrip("\n"), max_nesting), None
        except InvalidInputError as error:
            value, problem = None, error.problems[0]
        yield Record(value, index, number, problem)
