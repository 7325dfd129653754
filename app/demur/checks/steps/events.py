"""The events of a run's verification: what was declared, what was tried, and what blocked it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from demur.checks.steps import walls
from demur.checks.steps.calls import Call, read_calls
from demur.checks.steps.shell import Command
from demur.checks.steps.strength import TESTS, Strength, Verification, verification
from demur.checks.steps.walls import Wall

_LONGEST_QUOTE = 2000
_AGENT_MISTAKES = (
    *("missing script:", "no rule to make target", "can't open file", "can't cd to"),
    *("file or directory not found", "unrecognized arguments"),
)


class EventKind(StrEnum):
    DECLARED = "declared"
    # Called, but it did not run.
    TRIED = "tried"
    RAN = "ran"
    WALL = "wall"
    REPAIR = "repair"


@dataclass(frozen=True)
class Event:
    what: EventKind
    step: int | None
    line: str
    check: Verification | None = None
    # For a check that was tried, the wall that stopped it.
    wall: Wall | None = None
    exit_code: int | None = None

    @property
    def strength(self) -> Strength:
        return self.check.strength if self.check else Strength.NOTHING

    @property
    def command(self) -> str:
        line = self.line.strip()
        return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"


def read_events(posted: Mapping[str, Any]) -> list[Event]:
    return events_of(read_calls(posted), posted.get("stop_reason"))


def events_of(calls: Sequence[Call], stop_reason: str | None) -> list[Event]:
    called = {each.program for call in calls if not call.declares for each in call.commands}
    events = [
        event
        for call in calls
        for event in (_declared(call, called) if call.declares else _called(call))
    ]
    if cap := walls.round_cap(stop_reason):
        events.append(Event(EventKind.WALL, None, "", wall=cap))
    return events


def _declared(call: Call, called: set[str]) -> Iterator[Event]:
    checks = {each.program: kind for each in call.commands if (kind := verification(each))}
    if not checks:
        return
    strongest = max(checks.values(), key=lambda kind: kind.strength)
    # If the agent went on to call it, that call shows whether the placeholder was filled in.
    wall = walls.placeholder(call) if called.isdisjoint(checks) else None
    yield Event(EventKind.DECLARED, call.step, call.line, strongest, wall)
    if wall:
        yield Event(EventKind.WALL, call.step, call.line, wall=wall)


def _called(call: Call) -> Iterator[Event]:
    tests_ran = walls.shows_tests(call)
    met = walls.blocking_walls(call, tests_ran)
    checks = dict.fromkeys(_checks(call, met))
    if tests_ran:
        checks[EventKind.RAN, TESTS, None] = None

    def events(wanted: EventKind) -> Iterator[Event]:
        for what, kind, wall in checks:
            if what == wanted:
                yield Event(what, call.step, call.line, kind, wall, call.exit_code)

    if install := walls.installation(call):
        yield Event(EventKind.REPAIR, call.step, call.line, wall=install, exit_code=call.exit_code)
    yield from events(EventKind.TRIED)
    yield from (Event(EventKind.WALL, call.step, call.line, wall=wall) for wall in met)
    yield from events(EventKind.RAN)


def _checks(call: Call, met: list[Wall]) -> Iterator[tuple[EventKind, Verification, Wall | None]]:
    """A wall that names a program blocks that program, and any that follow it after `&&`."""
    if not call.commands:
        return
    own = {name for command in call.commands for name in walls.names(command)}
    named = {wall.program: wall for wall in met if wall.program in own}
    general = next((wall for wall in met if wall.program not in own), None)
    lost = call.exit_code != 0 and _agent_mistake(call)
    stopped = None
    in_vain = walls.found_no_tests(call)
    for command in call.commands:
        waiting = stopped if command.joint == "&&" else None
        stopped = waiting or _named_wall(command, named)
        if kind := verification(command):
            # A command after `||` is a fallback, which runs when the earlier ones fail.
            stopped = stopped or (general if command.joint != "||" else None)
            never_ran = stopped or lost or (in_vain and kind == TESTS)
            yield EventKind.TRIED if never_ran else EventKind.RAN, kind, stopped


def _named_wall(command: Command, named: Mapping[str, Wall]) -> Wall | None:
    return next((named[name] for name in sorted(walls.names(command)) if name in named), None)


def _agent_mistake(call: Call) -> bool:
    """The agent's own mistakes, which stop a check just as a wall does."""
    start = call.output[:500].lower()
    return any(slip in start for slip in _AGENT_MISTAKES) or (
        " cd: " in start and "no such file" in start
    )
