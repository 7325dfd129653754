"""Whether refusal accuracy is healthy, how sure that is, and what else is failing."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from demur.rules.rates import RETRIEVAL_MISS, wilson
from demur.rules.support import Counts, Side, judged, unjudged
from demur.rules.vocabulary import Outcome, Verdict

# If more labels than this are needed, the figure is on the boundary between two bands.
_MOST_LABELS_WORTH_ASKING = 10_000
# The interval for 0 of 3 is wholly under 80%, but so few labels can be unrepresentative.
_FEWEST_FOR_CONFIDENCE = 20

_MOST_LOST_TO_RETRIEVAL = 0.10
_LEAST_REFUSAL_RECALL = 0.80
_MOST_ERRORS = 0.05
_FEWEST_FOR_A_WARNING = 3


class HealthStatus(StrEnum):
    HEALTHY = "healthy"
    WATCH = "watch"
    TOO_AGGRESSIVE = "too_aggressive"
    NO_DATA = "no_data"


class HealthWarning(StrEnum):
    """A failure that refusal accuracy cannot show."""

    RETRIEVAL = "retrieval"
    MISSED_REFUSALS = "missed_refusals"
    ERRORS = "errors"


@dataclass(frozen=True)
class Bands:
    healthy_from: float = 0.95
    too_aggressive_under: float = 0.80

    def status(self, accuracy: float) -> HealthStatus:
        if accuracy >= self.healthy_from:
            return HealthStatus.HEALTHY
        if accuracy < self.too_aggressive_under:
            return HealthStatus.TOO_AGGRESSIVE
        return HealthStatus.WATCH


@dataclass(frozen=True)
class Health:
    status: HealthStatus
    confident: bool
    basis: Literal["measured", "estimated"]
    labels_to_settle: int | None
    warnings: list[HealthWarning] = field(default_factory=list)


def assess(
    accuracy: float | None,
    sample_size: float,
    bands: Bands,
    basis: Literal["measured", "estimated"] = "measured",
) -> Health:
    """Confident if the whole interval is in one band. If not, says how many labels are needed."""
    if accuracy is None:
        return Health(HealthStatus.NO_DATA, False, basis, None)

    def settled_by(more_labels: int) -> bool:
        low, high = wilson(accuracy, sample_size + more_labels)
        return bands.status(low) == bands.status(high)

    needed = bisect_left(range(_MOST_LABELS_WORTH_ASKING), True, key=settled_by)
    needed = max(needed, math.ceil(_FEWEST_FOR_CONFIDENCE - sample_size))
    return Health(
        bands.status(accuracy),
        confident=needed == 0,
        basis=basis,
        labels_to_settle=needed if needed < _MOST_LABELS_WORTH_ASKING else None,
    )


def find_warnings(
    counts: Counts, lost_to_retrieval: float | None = None, recall: float | None = None
) -> list[HealthWarning]:
    """Uses the two estimates if they are given, and post-stratified shares if not."""
    rough_loss, rough_recall = _post_stratified(counts)
    runs = sum(counts[outcome] for outcome in Outcome)
    tests = {
        HealthWarning.RETRIEVAL: (
            counts[RETRIEVAL_MISS],
            (rough_loss if lost_to_retrieval is None else lost_to_retrieval)
            >= _MOST_LOST_TO_RETRIEVAL,
        ),
        HealthWarning.MISSED_REFUSALS: (
            counts[Verdict.MISSED_REFUSAL],
            (rough_recall if recall is None else recall) < _LEAST_REFUSAL_RECALL,
        ),
        HealthWarning.ERRORS: (counts[Outcome.ERROR], counts[Outcome.ERROR] >= _MOST_ERRORS * runs),
    }
    return [
        name for name, (seen, fails) in tests.items() if fails and seen >= _FEWEST_FOR_A_WARNING
    ]


def _post_stratified(counts: Counts) -> tuple[float, float]:
    """Retrieval's share of the answerable questions, and refusal recall.

    People label refusals and skip answers, so each side's verdicts are scaled to its own size.
    """
    sizes = {side: judged(counts, side) + unjudged(counts, side) for side in Side}

    def scaled(kind: str, side: Side) -> float:
        return counts[kind] * sizes[side] / max(judged(counts, side), 1)

    lost, false = (scaled(kind, Side.REFUSALS) for kind in (RETRIEVAL_MISS, Verdict.FALSE_REFUSAL))
    missed = scaled(Verdict.MISSED_REFUSAL, Side.ANSWERS)
    answerable, true = lost + false + sizes[Side.ANSWERS] - missed, sizes[Side.REFUSALS] - false
    return lost / answerable if lost else 0, true / (true + missed) if missed else 1
