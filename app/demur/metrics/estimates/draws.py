"""The chance that a run had of being drawn, from the record of the draws."""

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
    last_run_id: int
    pool_size: int


class DrawSeries:
    """The draws that were made from one pool under one filter, oldest first."""

    def __init__(self, draws: Sequence[Drawn]) -> None:
        self._times = [draw.at for draw in draws]
        self.last_run_ids = list(accumulate((draw.last_run_id for draw in draws), max))
        self._escapes = [1 - 1 / draw.pool_size for draw in draws]
        self._escape_from = list(accumulate(reversed(self._escapes), mul, initial=1.0))[::-1]

    def escape(
        self, run_id: int, since: datetime | None = None, until: datetime | None = None
    ) -> float:
        """The chance that a run was missed by every draw made after it arrived, and since."""
        first = bisect_left(self.last_run_ids, run_id)
        first = max(first, bisect_left(self._times, since) if since else 0)
        if until is None:
            return self._escape_from[first]
        return prod(reversed(self._escapes[first : bisect_left(self._times, until)]))


def chance_of_draw(
    series: Iterable[DrawSeries],
    run_id: int,
    since: datetime | None = None,
    until: datetime | None = None,
) -> float:
    """`until` is when the run's text was dropped, which took it out of every pool."""
    escape = 1.0
    for each in series:
        escape *= each.escape(run_id, since, until)
    return 1 - escape
