"""Walking a JSON document that is too large to hold. Unlike ijson, it takes Python's `NaN`."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from demur.errors import InvalidInputError
from demur.formats.json_records import DECODER, Record, explain

_CHUNK = 2**18
# A value that fails or ends this near the buffer's end may be incomplete, so more is read.
_MARGIN = 16
_SKETCHED_MEMBERS = 200
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")


class JsonStream:
    def __init__(self, text: TextIO, max_nesting: int) -> None:
        self._text = text
        self._max_nesting = max_nesting
        self._buffer = ""
        self._at = 0
        self.line = 1
        self._column = 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._near_the_cut(error.pos)
                if not (is_cut and self._fill()):
                    self._advance(error.pos)
                    raise self._invalid(error.msg) from None
            except (ValueError, RecursionError) as error:
                problem = explain(error, self._max_nesting).problems[0]
                raise InvalidInputError(problem.at(None, self.line)) from None
            else:
                if not (self._near_the_cut(end) and self._fill()):
                    self._advance(end)
                    return value

    def keys(self) -> Iterator[str]:
        """The keys of the next object. The caller reads each value before the next key."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self._invalid("Expecting property name enclosed in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def elements(self, *path: str) -> Iterator[Record]:
        """The elements of the array at this path of keys."""
        if not path:
            for index, _ in enumerate(self._entries("[", "]")):
                line = self.line
                yield Record(self.value(), index, line)
            return
        for key in self.keys():
            if key == path[0]:
                yield from self.elements(*path[1:])
            else:
                self.sketch()

    def values(self) -> Iterator[Record]:
        """Documents that follow one another, as jq prints them."""
        while self.peek():
            line = self.line
            yield Record(self.value(), line=line)

    def sketch(self, depth: int = 2) -> Any:
        """The next value, with each of its outer arrays cut to one element."""
        if self.peek() == "[":
            return [record.value for record in self.elements() if record.index == 0]
        if self.peek() != "{" or depth == 0:
            return self.value()
        members = ((key, self.sketch(depth - 1)) for key in self.keys())
        return dict(member for n, member in enumerate(members) if n < _SKETCHED_MEMBERS)

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting {mark!r}" if self.peek() else "It ends early")
        self._advance(self._at + 1)

    def _near_the_cut(self, position: int) -> bool:
        return position > len(self._buffer) - _MARGIN

    def _fill(self) -> bool:
        # Doubling what is held keeps the time linear when one value is very long.
        more = self._text.read(max(_CHUNK, len(self._buffer) - self._at))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        if breaks := self._buffer.count("\n", self._at, to):
            self.line += breaks
            self._column = to - self._buffer.rindex("\n", self._at, to) - 1
        else:
            self._column += to - self._at
        self._at = to

    def _invalid(self, message: str) -> InvalidInputError:
        cause = f"not valid JSON: {message.removesuffix(' at')} at column {self._column + 1}"
        return InvalidInputError.because(cause, line=self.line)
