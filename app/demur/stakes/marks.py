"""Finding the absolutes and the high stakes in a prompt."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from demur.stakes import cues

TextRange = tuple[int, int]

_LOOK_BACK = 60
_JOINS_EMPHASIS_TO_A_LIMIT = re.compile(r"[\s,;:(—–-]{0,6}")


class Rule(StrEnum):
    ABSOLUTE = "absolute"
    HIGH_STAKES = "high_stakes"
    NO_SAFETY_NET = "no_safety_net"
    NO_WAY_OUT = "no_way_out"

    @property
    def marks_words(self) -> bool:
        """The other rules are about what a prompt leaves out."""
        return self in (Rule.ABSOLUTE, Rule.HIGH_STAKES)


@dataclass(frozen=True)
class Mark:
    rule: Rule
    start: int
    end: int
    # The words to take out, where the rest of the clause is worth keeping.
    cut: TextRange | None


def find_marks(prompt: str) -> list[Mark]:
    """In the order of the text, and never overlapping."""
    demands = list(_marks(Rule.ABSOLUTE, cues.PERFECTION, prompt))
    limits = _narrow_limits(prompt, demands)
    others = (
        *_marks(Rule.ABSOLUTE, cues.ABSOLUTE, prompt),
        *_marks(Rule.HIGH_STAKES, cues.HIGH_STAKES, prompt),
    )
    found = demands + [mark for mark in others if not _belongs_to_a_limit(mark, limits, prompt)]
    if any(mark.rule == Rule.ABSOLUTE for mark in found):
        found += _settings(prompt, limits, _without_overlaps(found))
    return _without_overlaps(found)


def says(patterns: Iterable[str], prompt: str) -> bool:
    return any(_affirmed(patterns, prompt))


def _settings(prompt: str, limits: list[TextRange], taken: list[Mark]) -> Iterator[Mark]:
    """A rewrite keeps these words: without the absolutes they do no harm."""
    for mark in _marks(Rule.HIGH_STAKES, cues.SETTING, prompt):
        following = bisect_right(taken, mark.start, key=lambda other: other.end)
        is_free = following == len(taken) or taken[following].start >= mark.end
        if is_free and not _belongs_to_a_limit(mark, limits, prompt):
            yield replace(mark, cut=(mark.start, mark.start))


def _without_overlaps(found: list[Mark]) -> list[Mark]:
    marks: list[Mark] = []
    for mark in sorted(found, key=lambda mark: (mark.start, -mark.end)):
        if not marks or mark.start >= marks[-1].end:
            marks.append(mark)
    return marks


def _marks(rule: Rule, patterns: Iterable[str], prompt: str) -> Iterator[Mark]:
    for found in _affirmed(patterns, prompt):
        cut = found.span("cut") if found.groupdict().get("cut") else None
        yield Mark(rule, found.start(), found.start() + len(found[0].rstrip()), cut)


def _affirmed(patterns: Iterable[str], prompt: str) -> Iterator[re.Match[str]]:
    denial = cues.compiled(*cues.DENIAL)
    for pattern in patterns:
        for found in cues.compiled(pattern).finditer(prompt):
            if not denial.search(prompt, max(found.start() - _LOOK_BACK, 0), found.start()):
                yield found


def _narrow_limits(prompt: str, demands: list[Mark]) -> list[TextRange]:
    """Prohibitions of one thing, as opposed to prohibitions of being wrong."""
    broad = {mark.start for mark in demands}
    found = cues.compiled(*cues.LIMIT).finditer(prompt)
    return [limit.span() for limit in found if limit.start() not in broad]


def _belongs_to_a_limit(mark: Mark, limits: list[TextRange], prompt: str) -> bool:
    before = bisect_right(limits, mark.start, key=lambda limit: limit[0])
    if not before:
        return False
    end = limits[before - 1][1]
    if mark.start < end:
        return True
    follows = _JOINS_EMPHASIS_TO_A_LIMIT.fullmatch(prompt, end, mark.start)
    return mark.rule == Rule.ABSOLUTE and follows is not None and "\n" not in follows[0]
