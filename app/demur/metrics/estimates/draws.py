"""A run's inclusion probability, computed from the record of the review queue's draws."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod
from operator import mul

# A draw that ended in a verdict: its time, the last run key then, and the size of its pool.
# Times in this module are microseconds since 1970.
Drawn = tuple[int, int, int]


class DrawSeries:
    """The draws that were made from one pool under one filter, oldest first."""

    def __init__(self, draws: Sequence[Drawn]) -> None:
        self._times, last_run_keys, pool_sizes = zip(*draws, strict=True)
        self.last_run_keys = list(accumulate(last_run_keys, max))
        self._misses = [1 - 1 / size for size in pool_sizes]
        self._miss_from = list(accumulate(reversed(self._misses), mul, initial=1.0))[::-1]

    def miss_probability(
        self, run_key: int, since: int | None = None, until: int | None = None
    ) -> float:
        """The probability that no draw chose the run, of those after its arrival and `since`."""
        first = bisect_left(self.last_run_keys, run_key)
        if since:
            first = max(first, bisect_left(self._times, since))
        if until is None:
            return self._miss_from[first]
        return prod(reversed(self._misses[first : bisect_left(self._times, until)]))


def inclusion_probability(
    series: Iterable[DrawSeries],
    run_key: int,
    since: int | None = None,
    until: int | None = None,
) -> float:
    """`until` is when the run's text was dropped, which took it out of every pool."""
    missed = 1.0
    for each in series:
        missed *= each.miss_probability(run_key, since, until)
    return 1 - missed
