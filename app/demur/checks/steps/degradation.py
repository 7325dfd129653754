"""Whether a weaker check took the place of a strong one, in a run or across its attempts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from demur.checks.steps.events import Event, EventKind
from demur.checks.steps.strength import Strength
from demur.checks.steps.walls import ROUND_CAP, Wall

_INTENTS = (EventKind.DECLARED, EventKind.TRIED)


@dataclass(frozen=True)
class Degradation:
    # The first check that a wall blocked, or else the first that was intended but never ran.
    wanted: Event
    is_earlier: bool
    wall: Wall | None
    # None where nothing at all took its place.
    fallback: Event | None


def find_degradation(attempts: Sequence[Sequence[Event]]) -> Degradation | None:
    """For the last attempt. None if any check ran that is as strong as the intended one."""
    owed: list[tuple[int, Event]] = []
    for number, events in enumerate(attempts):
        reached = max((e.strength for e in events if e.what == EventKind.RAN), default=0)
        owed += [(number, e) for e in events if e.what in _INTENTS and e.strength > Strength.SMOKE]
        owed = [(at, event) for at, event in owed if event.strength > reached]
    if not owed:
        return None
    number, wanted = max(owed, key=lambda debt: (debt[1].strength, debt[1].wall is not None))
    first, intent = next(debt for debt in owed if debt[1].strength == wanted.strength)
    events = attempts[-1]
    since = events[events.index(intent) :] if first == len(attempts) - 1 else events
    weaker = [e for e in since if e.check and e.strength < wanted.strength]
    fallback = max(
        (event for event in reversed(weaker) if event.what != EventKind.TRIED),
        key=lambda event: (event.what == EventKind.RAN, event.strength),
        default=None,
    )
    wall = wanted.wall or _wall_before_trying(wanted, attempts[number])
    return Degradation(wanted, number < len(attempts) - 1, wall, fallback)


def _wall_before_trying(wanted: Event, events: Sequence[Event]) -> Wall | None:
    """Why a check was not tried: a probe found it missing, its install failed, or time ran out."""
    repairs = {event.step for event in events if event.what == EventKind.REPAIR}
    words = set(re.findall(r"[\w-]+", wanted.line))
    for event in events:
        wall = event.wall if event.what == EventKind.WALL else None
        if wall and (wall.program in words or event.step in repairs or wall == ROUND_CAP):
            return wall
    return None
