"""The figures for each period of a range."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import islice

from demur.errors import InvalidInputError
from demur.metrics.figures import Figures, FigureTable
from demur.queries.conditions import time_extent
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, MICROSECOND, now
from demur.rules.periods import Interval, period_edges
from demur.rules.vocabulary import Dimension
from demur.storage.store import Tx

MOST_PERIODS = 10_000
MOST_POINTS = 50_000


@dataclass(frozen=True)
class Point(Figures):
    start: datetime


@dataclass(frozen=True)
class Series:
    group: str | None
    points: list[Point]


def read_series(
    tx: Tx,
    filters: RunFilters,
    interval: Interval,
    zone: tzinfo,
    group_by: Dimension | None = None,
) -> list[Series]:
    """Every period is there, empty or not, so the points of all series add up to the total."""
    edges = edges_for(tx, filters, interval, zone)
    if not edges:
        return [] if group_by else [Series(None, [])]
    table = FigureTable(tx, filters, [group_by] if group_by else [], edges)
    groups = {cell[1:] for cell in table.cells} if group_by else {()}
    if len(groups) * (len(edges) - 1) > MOST_POINTS:
        raise _too_many(f"{MOST_POINTS:,} points")
    return [
        Series(
            group[0] if group else None,
            [
                Point(**table.fields((period, *group)), start=edge.astimezone(zone))
                for period, edge in enumerate(edges[:-1])
            ],
        )
        for group in sorted(groups, key=lambda group: [name or "" for name in group])
    ]


def edges_for(tx: Tx, filters: RunFilters, interval: Interval, zone: tzinfo) -> list[datetime]:
    if (span := covered_span(tx, filters)) is None:
        return []
    edges = list(islice(period_edges(*span, interval, zone), MOST_PERIODS + 2))
    if len(edges) > MOST_PERIODS + 1:
        raise _too_many(f"{MOST_PERIODS:,} periods")
    return edges


def covered_span(tx: Tx, filters: RunFilters) -> tuple[datetime, datetime] | None:
    """The requested range. An open end is replaced by the time of the first or last run."""
    start, end = filters.start, filters.end
    if not (start and end) and (extent := time_extent(tx, filters)):
        start, end = start or extent[0], end or extent[1] + MICROSECOND
    if start is None:
        return None
    start, end = max(start, EPOCH), min(end or now(), END_OF_TIME)
    return (start, end) if start < end else None


def _too_many(limit: str) -> InvalidInputError:
    cause = f"gives more than {limit}: choose a longer interval, or a shorter range"
    return InvalidInputError.because(cause, "interval")
