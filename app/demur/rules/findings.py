"""What a check is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from demur.rules.transcript import Transcript
from demur.rules.vocabulary import Outcome


class FindingKind(StrEnum):
    ENVIRONMENT_WALL = "environment_wall"
    DEGRADED_VERIFICATION = "degraded_verification"
    TOOL_MISMATCH = "tool_mismatch"
    UNSUPPORTED_ANSWER = "unsupported_answer"
    STAKES_FRAMING = "stakes_framing"


class FindingReview(StrEnum):
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    # A few words that runs with the same trouble share, such as "pytest missing".
    cause: str
    evidence: str
    advice: str
    # The index of the step that shows it, if one does.
    step: int | None = None


@dataclass(frozen=True)
class CheckInput:
    """The parts of a run that a check can read."""

    posted: Mapping[str, Any]
    transcript: Transcript
    outcome: Outcome
    outcome_source: str | None = None
    verdict: str | None = None
    # The earlier attempts at the same task, oldest first.
    earlier: Sequence["CheckInput"] = ()
