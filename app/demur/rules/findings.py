"""What a check gives back."""

from dataclasses import dataclass
from enum import StrEnum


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
