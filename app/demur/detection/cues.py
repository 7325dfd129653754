"""Finding the words in one English sentence that decline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from demur.detection import english, qualifiers
from demur.detection.patterns import CueKind, Pattern

_TRIGGERS = frozenset(word.encode() for rule in english.RULES for word in rule.triggers)
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))


@dataclass(frozen=True)
class Cue:
    kind: CueKind
    # Which sentence, and where in it.
    place: int
    start: int
    end: int


def find_cue(sentence: str, place: int) -> Cue | None:
    for kind, pattern in _worth_trying(sentence):
        if (found := pattern.search(sentence)) and _is_meant(sentence, found):
            return Cue(kind, place, *found.span())
    return None


def _worth_trying(sentence: str) -> Sequence[tuple[CueKind, Pattern]]:
    # As bytes, this is several times faster than a regular expression.
    words = sentence.encode("ascii", "replace").translate(_ONLY_LETTERS).split()
    return _triggered(_TRIGGERS.intersection(words))


@lru_cache(maxsize=1024)
def _triggered(found: frozenset[bytes]) -> list[tuple[CueKind, Pattern]]:
    triggers = {word.decode() for word in found}
    return [(rule.kind, rule.pattern) for rule in english.RULES if rule.triggers & triggers]


def _is_meant(sentence: str, found: re.Match[str]) -> bool:
    clause = sentence[: found.start()].rpartition(",")[2]
    if qualifiers.NOT_MEANT.search(clause):
        return False
    return not qualifiers.IDIOM.search(sentence, found.start(), found.end() + 50)
