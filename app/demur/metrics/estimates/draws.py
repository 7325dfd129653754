"""A run's inclusion probability, computed from the record of the review queue's draws."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from math import prod
from operator import mul


@dataclass(frozen=True)
class Drawn:
    """One draw that ended in a verdict."""

    at: datetime
    last_run_key: int
    pool_size: int


class DrawSeries:
    """The draws that were made from one pool under one filter, oldest first."""

    def __init__(self, draws: Sequence[Drawn]) -> None:
        self._times = [draw.at for draw in draws]
        self.last_run_keys = list(accumulate((draw.last_run_key for draw in draws), max))
        self._misses = [1 - 1 / draw.pool_size for draw in draws]
        self._miss_from = list(accumulate(reversed(self._misses), mul, initial=1.0))[::-1]

    def miss_probability(
        self, run_key: int, since: datetime | None = None, until: datetime | None = None
    ) -> float:
        """The probability that no draw chose the run, of those after its arrival and `since`."""
        first = bisect_left(self.last_run_keys, run_key)
        first = max(first, bisect_left(self._times, since) if since else 0)
        if until is None:
            return self._miss_from[first]
        return prod(reversed(self._misses[first : bisect_left(self._times, until)]))


def inclusion_probability(
    series: Iterable[DrawSeries],
    run_key: int,
    since: datetime | None = None,
    until: datetime | None = None,
) -> float:
    """`until` is when the run's text was dropped, which took it out of every pool."""
    return 1 - prod(each.miss_probability(run_key, since, until) for each in series)
