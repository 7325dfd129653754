"""Matching text as it reads once its escapes are undone, and rewriting it as it was written."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable

import regex

# Those of JSON, at any depth of quoting, and an address's `@` or a number's `+` in a URL.
_ESCAPE = re.compile(r"""\\(?<!\\\\)\\*+(?:[nrt"'/]|u[0-9a-fA-F]{4})|%(?:25)?(?:40|2[bB])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class Unescaped:
    def __init__(self, written: str) -> None:
        self.written = written
        may_have_escapes = "\\" in written or "%" in written
        self.plain = _ESCAPE.sub(_character, written) if may_have_escapes else written

    def replace(
        self, matches: Iterable[regex.Match[str]], replacement: Callable[[regex.Match[str]], str]
    ) -> "Unescaped":
        """The matches are in `plain`. Everything around them keeps its escapes."""
        changes = [(m.span(), new) for m in matches if (new := replacement(m)) != m[0]]
        if not changes:
            return self
        # Where each escape is in `plain`, and how much longer the written text is after it.
        places, extra = [], [0]
        for escape in _ESCAPE.finditer(self.written):
            places.append(escape.start() - extra[-1])
            extra.append(extra[-1] + len(escape[0]) - 1)
        parts, done = [], 0
        for span, new in changes:
            start, end = (at + extra[bisect_left(places, at)] for at in span)
            parts += [self.written[done:start], new]
            done = end
        return Unescaped("".join(parts) + self.written[done:])


def _character(escape: re.Match[str]) -> str:
    code = escape[0].lstrip("\\")
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    return chr(int(code[-2:] if code[0] == "%" else code[1:], 16))
