"""When an agent moved to another model or prompt version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from demur.overview.version_changes import find_changes
from demur.queries.conditions import run_conditions, time_extent
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.instants import EPOCH, MICROSECOND
from demur.rules.periods import Interval, period_edges
from demur.rules.vocabulary import DIMENSION_COLUMNS, Dimension
from demur.storage.store import Tx
from demur.storage.tables import runs

_WATCHED = (Dimension.MODEL, Dimension.PROMPT_VERSION)
# Other filters choose among an agent's runs, and do not alter when its version changed.
_KEPT = (*DIMENSION_COLUMNS, "source", "doubtful_time")
# What ran before a range says whether the range opens with a change.
_LOOK_BACK = timedelta(days=30)
# More marks than this would bury the chart that they are meant to explain.
_MOST_CHANGES = 12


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
    start = filters.start or extent[0]
    since, first_day = max(extent[0] - _LOOK_BACK, EPOCH), extent[0] - timedelta(days=1)
    edges = list(period_edges(since, extent[1] + MICROSECOND, Interval.DAY, UTC))
    changes: list[Change] = []
    for candidate in sorted(_candidates(tx, scope, edges), reverse=True):
        if len(changes) == _MOST_CHANGES or candidate.since < first_day:
            break
        if (change := _locate(tx, scope, candidate)) and start <= change.at <= extent[1]:
            changes.append(change)
    return sorted(changes, key=lambda change: change.at)


def _candidates(tx: Tx, scope: RunFilters, days: list[datetime]) -> Iterator[_Candidate]:
    usage = _usage(tx, scope, days)
    mixed = {day for by_day in usage.values() for day in _days_of_handover(by_day)}
    if mixed:
        hours = {day + timedelta(hours=hour) for day in mixed for hour in range(24)}
        usage = _usage(tx, scope, sorted(hours.union(days)))
    for (agent, dimension), used in usage.items():
        starts = sorted(used)
        for position, value in find_changes([used[start] for start in starts]):
            if position or len(used[starts[0]]) > 1:
                yield _Candidate(starts[position], agent, dimension, value)


def _days_of_handover(by_day: Mapping[datetime, Counter[str]]) -> Iterator[datetime]:
    """The days to read by the hour: with several versions, next to a day that has only one."""
    days = sorted(by_day)
    counts = [1, *(len(by_day[day]) for day in days), 1]
    return (day for n, day in enumerate(days) if counts[n + 1] > 1 and 1 in counts[n : n + 3])


def _usage(
    tx: Tx, scope: RunFilters, edges: list[datetime]
) -> dict[tuple[str, Dimension], dict[datetime, Counter[str]]]:
    usage: dict[tuple[str, Dimension], dict[datetime, Counter[str]]]
    usage = defaultdict(lambda: defaultdict(Counter))
    for (period, agent, *values), count in count_by(tx, scope, ["agent", *_WATCHED], edges).items():
        for dimension, value in zip(_WATCHED, values, strict=True):
            if value:
                usage[agent or NOT_SET, dimension][edges[period]][value] += count
    return usage


def _locate(tx: Tx, scope: RunFilters, candidate: _Candidate) -> Change | None:
    """None for an agent's first version, which replaced nothing."""
    since, agent, dimension, value = candidate
    column, order = runs.c[dimension.value], (runs.c.started_at, runs.c.id)
    own = sa.select(column, *order).where(*run_conditions(tx, scope.replace(agent=[agent])))
    first = own.where(column == value, runs.c.started_at >= since).order_by(*order)
    for _, at, run_key in tx.rows(first.limit(1)):
        earlier = own.where(column != "", column != value, runs.c.started_at <= at)
        earlier = earlier.where((runs.c.started_at < at) | (runs.c.id < run_key))
        if previous := tx.value(earlier.order_by(*(each.desc() for each in order)).limit(1)):
            return Change(at, None if agent == NOT_SET else agent, dimension, value, previous)
    return None
