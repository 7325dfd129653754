"""When an agent moved to another model or prompt version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.vocabulary import Dimension
from demur.storage.selection import run_conditions, time_extent
from demur.storage.store import Tx
from demur.storage.tables import runs
from demur.storage.tallies import tally_by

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
    tallies = tally_by(tx, filters, ["agent", *_WATCHED], edges, repeats=False)
    found: dict[tuple[int, Dimension, str], str | None] = {}
    for position, dimension in enumerate(_WATCHED):
        usage: dict[str | None, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for (period, agent, *values), counted in tallies.items():
            if values[position]:
                usage[agent][period][values[position]] += counted.runs
        for agent, periods in usage.items():
            for period, value in arrivals(periods):
                found.setdefault((period, dimension, value), agent)
    changes = []
    for period, dimension, value in sorted(found)[-_MOST_CHANGES:]:
        start = max(edges[period], filters.start or edges[period])
        agent = found[period, dimension, value] or NOT_SET
        scope = filters.replace(start=start, agent=[agent], **{dimension.value: [value]})
        if extent := time_extent(tx, scope):
            previous = _previous(tx, filters.replace(agent=[agent]), dimension, value, extent[0])
            changes.append(Change(extent[0], dimension, value, previous))
    return sorted(changes, key=lambda change: change.at)


def _previous(tx: Tx, filters: RunFilters, dimension: Dimension, value: str, at: datetime) -> str:
    """The other value that was used last before this one came."""
    column = runs.c[dimension.value]
    query = (
        sa.select(column)
        .where(*run_conditions(tx, filters), runs.c.started_at <= at, column.not_in(["", value]))
        .order_by(runs.c.started_at.desc(), runs.c.id.desc())
    )
    return next(iter(tx.values(query.limit(1))), NOT_SET)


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
