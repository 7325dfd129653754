"""Finding the words in one sentence that decline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.rules.detection import english, framing, languages
from demur.rules.detection.patterns import Kind, Pattern

_TRIGGERS = frozenset().union(*(rule.triggers for rule in english.RULES), languages.TRIGGERS)
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))


@dataclass(frozen=True)
class Cue:
    kind: Kind
    # Which sentence, and where in it.
    place: int
    start: int
    end: int


def find_cue(sentence: str, place: int) -> Cue | None:
    for kind, pattern in _worth_trying(sentence):
        if (found := pattern.search(sentence)) and _is_meant(sentence, found):
            return Cue(kind, place, *found.span())
    return None


def _worth_trying(sentence: str) -> Iterator[tuple[Kind, Pattern]]:
    # As bytes, this is several times faster than a regular expression.
    words = sentence.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    triggers = _TRIGGERS.intersection(words)
    if triggers:
        yield from ((r.kind, r.pattern) for r in english.RULES if r.triggers & triggers)
    if triggers & languages.TRIGGERS or not sentence.isascii():
        yield from ((Kind.LACKS, languages.LACKS), (Kind.DECLINES, languages.DECLINES))


def _is_meant(sentence: str, found: re.Match[str]) -> bool:
    clause = sentence[: found.start()].rpartition(",")[2]
    if framing.NOT_MEANT.search(clause):
        return False
    return not framing.IDIOM.search(sentence, found.start(), found.end() + 50)
