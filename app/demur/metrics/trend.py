"""One stretch of time against the one before it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from demur.metrics.figures import Figures, FigureTable
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, now
from demur.rules.rates import Difference, difference
from demur.storage.selection import time_extent
from demur.storage.store import Tx

_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Trend:
    current: Figures
    previous: Figures
    start: datetime
    # False where the range is open, so that `current` is only its last week.
    covers_range: bool

    def change(self, name: str) -> Difference | None:
        """None too where one is of all traffic and the other only of the judged runs."""
        before, after = self.previous.reading(name), self.current.reading(name)
        return difference(before, after) if before.partial == after.partial else None


def read_trend(tx: Tx, filters: RunFilters) -> Trend | None:
    """A range is compared with as long a time before it; all time has nothing before it."""
    if filters.start:
        start, end = max(filters.start, EPOCH), min(filters.end or now(), END_OF_TIME)
    elif extent := time_extent(tx, filters):
        # On the hour, so that the rollups hold both weeks whole.
        end = extent[1].replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        end = min(end, filters.end or END_OF_TIME)
        start = end - _WEEK
    else:
        return None
    if start >= end:
        return None
    edges = [start - (end - start), start, end]
    table = FigureTable(tx, filters.replace(start=edges[0], end=end), edges=edges)
    previous, current = (Figures(**table.fields((period,))) for period in (0, 1))
    return Trend(current, previous, start, covers_range=bool(filters.start))
