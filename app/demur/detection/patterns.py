"""The parts from which the rules are built. Every gap has a bound, which keeps them linear."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property


class CueKind(Enum):
    """The ways of declining. Where a sentence has several, the first of these counts."""

    HANDS_OFF = auto()  # "Let me pass you to a colleague."
    DECLINES = auto()  # "I won't help with that."
    CANNOT_TELL = auto()  # "That cannot be determined."
    LACKS = auto()  # "The documents don't say."
    IS_UNABLE = auto()  # "I can't open that link."
    OBJECTS = auto()  # "It would be unethical to do so."
    DEFERS = auto()  # "You would need to look that up."
    NEGATES = auto()  # "That is not my job", in a reply that says nothing else.


@dataclass(frozen=True)
class Pattern:
    """Compiled when first used: compiling them all would slow the start of every command."""

    source: str

    @cached_property
    def search(self) -> Callable[..., re.Match[str] | None]:
        return re.compile(self.source).search


@dataclass(frozen=True)
class CueRule:
    """Tried only on a sentence that has one of the `triggers`, so most sentences are skipped."""

    kind: CueKind
    triggers: frozenset[str]
    pattern: Pattern


def rule(kind: CueKind, triggers: str, *choices: str) -> CueRule:
    return CueRule(kind, frozenset(triggers.split()), pattern(*choices))


def pattern(*choices: str) -> Pattern:
    return Pattern(rf"\b{either(*choices)}\b")


def either(*choices: str) -> str:
    return f"(?:{'|'.join(choices)})"


def gap(words: int) -> str:
    return rf",?(?: [^ ;:]{{1,40}}+){{0,{words}}}?"
