"""What a check is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.checks.steps.calls import Call, read_calls
from demur.checks.steps.events import Event, events_of
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import Outcome


@dataclass(frozen=True)
class CheckInput:
    """The parts of a run that a check can read. Its steps are parsed once for all the checks."""

    posted: Mapping[str, Any]
    transcript: Transcript
    outcome: Outcome
    outcome_source: str | None = None
    verdict: str | None = None
    # The earlier attempts at the same task, oldest first.
    earlier: Sequence["CheckInput"] = ()

    @cached_property
    def calls(self) -> list[Call]:
        return read_calls(self.posted)

    @cached_property
    def events(self) -> list[Event]:
        return events_of(self.calls, self.posted.get("stop_reason"))
