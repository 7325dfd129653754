"""The chance that a run had of being drawn, from the record of the draws."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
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
        escapes = (1 - 1 / draw.pool_size for draw in reversed(draws))
        self._escape_from = list(accumulate(escapes, mul, initial=1.0))[::-1]

    def escape(self, run_id: int, since: datetime | None = None) -> float:
        """The chance that a run was missed by every draw made after it arrived, and since."""
        first = bisect_left(self.last_run_ids, run_id)
        return self._escape_from[max(first, bisect_left(self._times, since) if since else 0)]


def chance_of_draw(
    series: Iterable[DrawSeries], run_id: int, since: datetime | None = None
) -> float:
    escape = 1.0
    for each in series:
        escape *= each.escape(run_id, since)
    return 1 - escape
