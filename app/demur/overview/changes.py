"""When an agent moved to another model or prompt version."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from demur.overview.version_changes import find_changes
from demur.queries.conditions import facet_conditions, run_conditions, time_extent
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.instants import EPOCH, MICROSECOND
from demur.rules.periods import Interval, period_edges
from demur.rules.vocabulary import DIMENSION_COLUMNS, Dimension
from demur.storage.store import Tx
from demur.storage.tables import runs, subtotals

_WATCHED = (Dimension.MODEL, Dimension.PROMPT_VERSION)
# Other filters choose among an agent's runs, and do not alter when its version changed.
_KEPT = (*DIMENSION_COLUMNS, "source", "doubtful_time")
# What ran before a range says whether the range opens with a change.
_LOOK_BACK = timedelta(days=30)
# More marks than this would bury the chart that they are meant to explain.
_MOST_CHANGES = 12
# The recent days are those that make this many rows of daily counts.
_RECENT_ROWS = 2000
_DAY = timedelta(days=1)

# For each agent and dimension: the runs of each version, by the start of their day or hour.
_Usage = dict[tuple[str, Dimension], dict[datetime, dict[str, int]]]


@dataclass(frozen=True)
class Change:
    at: datetime
    agent: str | None
    dimension: Dimension
    value: str
    previous: str


class _Candidate(NamedTuple):
    """A version that is new, or back, in the hour or day that begins at `since`."""

    since: datetime
    agent: str
    dimension: Dimension
    value: str


def read_changes(tx: Tx, filters: RunFilters) -> list[Change]:
    """The latest changes in the filters' range, oldest first, each at its first run."""
    if (extent := time_extent(tx, filters)) is None:
        return []
    scope = RunFilters(**{name: getattr(filters, name) for name in _KEPT})
    start, end = max(filters.start or extent[0], extent[0] - _DAY), extent[1]
    since = max(extent[0] - _LOOK_BACK, EPOCH)
    # If the later half of the recent days holds all the marks, nothing older need be read.
    if (recent := _start_of_recent_days(tx, scope, end)) and recent > since:
        changes = _latest(tx, scope, recent, max(start, recent + (end - recent) / 2), end)
        if len(changes) == _MOST_CHANGES:
            return changes
    return _latest(tx, scope, since, start, end)


def _start_of_recent_days(tx: Tx, scope: RunFilters, end: datetime) -> datetime | None:
    """None if all the days together make few rows."""
    day = subtotals.c.started_at
    days = sa.select(day).where(*facet_conditions(tx, subtotals, scope), subtotals.c.hours == 24)
    latest = days.where(day <= end).order_by(day.desc()).offset(_RECENT_ROWS).limit(1)
    return next(iter(tx.values(latest)), None)


def _latest(
    tx: Tx, scope: RunFilters, since: datetime, start: datetime, end: datetime
) -> list[Change]:
    """The changes from `start` to `end`, given the runs from `since` on."""
    days = list(period_edges(since, end + MICROSECOND, Interval.DAY, UTC))
    locator, changes = _Locator(tx, scope), list[Change]()
    for candidate in _candidates(tx, scope, days):
        if len(changes) == _MOST_CHANGES or candidate.since + _DAY < start:
            break
        if (change := locator.locate(candidate)) and start <= change.at <= end:
            changes.append(change)
    return sorted(changes, key=lambda change: change.at)


def _candidates(tx: Tx, scope: RunFilters, days: list[datetime]) -> list[_Candidate]:
    """The latest first. Days of handover are read again by the hour, if they can bear a mark."""
    usage = _usage(tx, scope, days)
    found = _find(usage)
    oldest = found[_MOST_CHANGES - 1].since - _DAY if len(found) >= _MOST_CHANGES else days[0]
    mixed = {day for its in usage.values() for day in _days_of_handover(its) if day >= oldest}
    if not mixed:
        return found
    hours = {day + timedelta(hours=hour) for day in mixed for hour in range(24)}
    edges = sorted(hours.union(days[days.index(min(mixed)) :]))
    for key, later in _usage(tx, scope, edges).items():
        usage[key] = {day: its for day, its in usage[key].items() if day < edges[0]} | later
    return _find(usage)


def _find(usage: _Usage) -> list[_Candidate]:
    found = []
    for (agent, dimension), used in usage.items():
        starts = sorted(used)
        for position, value in find_changes([used[start] for start in starts]):
            if position or len(used[starts[0]]) > 1:
                found.append(_Candidate(starts[position], agent, dimension, value))
    return sorted(found, reverse=True)


def _days_of_handover(by_day: Mapping[datetime, dict[str, int]]) -> Iterator[datetime]:
    """The days to read by the hour: with several versions, next to a day that has only one."""
    days = sorted(by_day)
    counts = [1, *(len(by_day[day]) for day in days), 1]
    return (day for n, day in enumerate(days) if counts[n + 1] > 1 and 1 in counts[n : n + 3])


def _usage(tx: Tx, scope: RunFilters, edges: list[datetime]) -> _Usage:
    usage: _Usage = defaultdict(lambda: defaultdict(dict))
    counts = count_by(tx, scope, ["agent", *_WATCHED], edges)
    for place, dimension in enumerate(_WATCHED, start=2):
        for cell, count in counts.items():
            period, agent, value = cell[0], cell[1], cell[place]
            if value:
                used = usage[agent or NOT_SET, dimension][edges[period]]
                used[value] = used.get(value, 0) + count
    return usage


class _Locator:
    """Finds a candidate's first run, and the version before it."""

    def __init__(self, tx: Tx, scope: RunFilters) -> None:
        self._tx, self._conditions = tx, run_conditions(tx, scope)
        self._query = cache(self._build)

    def locate(self, candidate: _Candidate) -> Change | None:
        """None for an agent's first version, which replaced nothing."""
        since, name, dimension, value = candidate
        agent = None if name == NOT_SET else name
        rows = self._tx.rows(self._query(dimension), agent=agent or "", value=value, since=since)
        changes = (Change(at, agent, dimension, value, before) for at, before in rows if before)
        return next(changes, None)

    def _build(self, dimension: Dimension) -> sa.Executable:
        column, at, value = (
            runs.c[dimension.value],
            runs.c.started_at,
            sa.bindparam("value", type_=sa.String),
        )
        own = sa.select().where(*self._conditions, runs.c.agent == sa.bindparam("agent"))
        since = own.add_columns(at, runs.c.id).where(column == value, at >= sa.bindparam("since"))
        first = since.order_by(at, runs.c.id).limit(1).subquery()
        previous = (
            own.add_columns(column)
            .where(column != "", column != value, at <= first.c.started_at)
            .where((at < first.c.started_at) | (runs.c.id < first.c.id))
            .order_by(at.desc(), runs.c.id.desc())
        )
        return sa.select(first.c.started_at, previous.limit(1).scalar_subquery())
