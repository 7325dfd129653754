"""Whether refusal accuracy is healthy, and how sure that is."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from demur.rules.rates import wilson

# Past this, "label some more" is no advice: the figure sits on a line between two bands.
_MOST_LABELS_WORTH_ASKING = 10_000


class HealthStatus(StrEnum):
    HEALTHY = "healthy"
    WATCH = "watch"
    TOO_AGGRESSIVE = "too_aggressive"
    NO_DATA = "no_data"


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


def assess(
    accuracy: float | None,
    sample_size: float,
    bands: Bands,
    basis: Literal["measured", "estimated"] = "measured",
) -> Health:
    """Confident when the whole interval lies in one band; else, how many labels would do it."""
    if accuracy is None:
        return Health(HealthStatus.NO_DATA, False, basis, None)

    def settled_by(more_labels: int) -> bool:
        low, high = wilson(accuracy, sample_size + more_labels)
        return bands.status(low) == bands.status(high)

    needed = bisect_left(range(_MOST_LABELS_WORTH_ASKING), True, key=settled_by)
    return Health(
        bands.status(accuracy),
        confident=needed == 0,
        basis=basis,
        labels_to_settle=needed if needed < _MOST_LABELS_WORTH_ASKING else None,
    )
