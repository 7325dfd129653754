"""When an agent moved to another model or prompt version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial

import sqlalchemy as sa

from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.vocabulary import Dimension
from demur.storage.selection import facet_conditions, resolve_latest, run_conditions
from demur.storage.store import Tx
from demur.storage.tables import runs, subtotals
from demur.storage.tallies import count_by

_WATCHED = (Dimension.MODEL, Dimension.PROMPT_VERSION)
# A value that leads again after this many busy periods without a run is a rollback, not noise.
_ABSENCE = 2
# More marks than this would bury the chart that they are meant to explain.
_MOST_CHANGES = 12


@dataclass(frozen=True)
class Change:
    at: datetime
    dimension: Dimension
    value: str
    previous: str


def read_changes(tx: Tx, filters: RunFilters, edges: Sequence[datetime]) -> list[Change]:
    """The latest changes, oldest first, each at the first run of the new value."""
    counts = count_by(tx, filters, ["agent", *_WATCHED], edges)
    found: dict[tuple[int, Dimension, str], str | None] = {}
    for position, dimension in enumerate(_WATCHED):
        usage: dict[str | None, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for (period, agent, *values), count in counts.items():
            if values[position]:
                usage[agent][period][values[position]] += count
        for agent, periods in usage.items():
            for period, value in arrivals(periods):
                found.setdefault((period, dimension, value), agent)
    changes, queries = [], cache(partial(_queries, tx, filters))
    for period, dimension, value in sorted(found)[-_MOST_CHANGES:]:
        first_use, used_before = queries(dimension)
        given = {"agent": found[period, dimension, value], "value": value}
        start = max(edges[period], filters.start or edges[period])
        if at := tx.value(first_use, **given, start=start, hour=start - timedelta(hours=1)):
            previous = tx.value(used_before, **given, at=at) or NOT_SET
            changes.append(Change(at, dimension, value, previous))
    return sorted(changes, key=lambda change: change.at)


def _queries(
    tx: Tx, filters: RunFilters, dimension: Dimension
) -> tuple[sa.Executable, sa.Executable]:
    """When an agent first used a value from some time on, and the other that it used before."""
    filters = resolve_latest(tx, filters)
    agent, value = (sa.bindparam(name, type_=runs.c.agent.type) for name in ("agent", "value"))
    first_hour = (
        sa.select(subtotals.c.started_at)
        .where(*facet_conditions(tx, subtotals, filters), subtotals.c.hours == 1)
        .where(subtotals.c.agent == agent, subtotals.c[dimension.value] == value)
        .where(subtotals.c.started_at > sa.bindparam("hour"))
        .order_by(subtotals.c.started_at)
        .limit(1)
    )
    column, started_at = runs.c[dimension.value], runs.c.started_at
    first_use = (
        sa.select(started_at)
        .where(*run_conditions(tx, filters.replace(start=None)), runs.c.agent == agent)
        .where(column == value, started_at >= first_hour.scalar_subquery())
        # The sum keeps the index from beginning there, and not at the hour.
        .where(started_at + sa.literal_column("0") >= sa.bindparam("start", type_=started_at.type))
        .order_by(started_at)
    )
    used_before = (
        sa.select(column)
        .where(*run_conditions(tx, filters.replace(end=None)), runs.c.agent == agent)
        .where(column != "", column != value, started_at <= sa.bindparam("at"))
        .order_by(started_at.desc(), runs.c.id.desc())
    )
    return first_use.limit(1), used_before.limit(1)


def arrivals(usage: dict[int, Counter[str]]) -> Iterator[tuple[int, str]]:
    """From one agent's runs by period and value: where a value is new, or takes over again."""
    last_seen: dict[str, int] = {}
    for step, period in enumerate(sorted(usage)):
        leader = usage[period].most_common(1)[0][0]
        for value in usage[period]:
            is_new = step > 0 and value not in last_seen
            if is_new or (value == leader and step - last_seen.get(value, step) > _ABSENCE):
                yield period, value
            last_seen[value] = step
