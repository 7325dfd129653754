"""Findings grouped by cause: how many runs, since when, and whether it still happens."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from demur.findings.listing import finding_conditions
from demur.queries.conditions import (
    TRUSTED_TIME,
    UNDISMISSED,
    Condition,
    run_conditions,
    time_extent,
)
from demur.queries.counts import tally
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.findings import FindingKind, FindingReview
from demur.rules.instants import MICROSECOND, to_microseconds
from demur.rules.vocabulary import Outcome
from demur.storage.store import Tx
from demur.storage.tables import findings, runs

_MOST_CAUSES = 50
_SLICES = 30
_SHORTEST_SLICE = timedelta(minutes=1)
_KEY = (findings.c.kind, findings.c.cause)


@dataclass(frozen=True)
class Cause:
    """`runs_since` are the same agents' runs after the last one with this finding."""

    kind: FindingKind
    cause: str
    runs: int
    confirmed: int
    dismissed: int
    first_seen: datetime
    last_seen: datetime
    runs_since: int
    trend: list[int]


@dataclass(frozen=True)
class Causes:
    """Each `trend` counts runs in equal slices of the time from `start` to `end`."""

    items: list[Cause]
    total: int
    start: datetime | None
    end: datetime | None


def read_causes(tx: Tx, filters: RunFilters) -> Causes:
    """The commonest first. A dismissed finding counts only under `dismissed`."""
    conditions = finding_conditions(tx, filters)
    standing = sa.func.count().filter(UNDISMISSED)
    seen = [
        sa.func.coalesce(edge(TRUSTED_TIME).filter(UNDISMISSED), edge(TRUSTED_TIME))
        for edge in (sa.func.min, sa.func.max)
    ]
    groups = tx.rows(
        _grouped(conditions)
        .add_columns(
            standing.label("runs"),
            sa.func.count()
            .filter(findings.c.review == FindingReview.CONFIRMED.value)
            .label("confirmed"),
            sa.func.count().filter(~UNDISMISSED).label("dismissed"),
            seen[0].label("first_seen"),
            seen[1].label("last_seen"),
        )
        .order_by(standing.desc(), *_KEY)
    )
    filters = filters.replace(finding=[])
    if not groups:
        return Causes([], 0, None, None)
    times = [time for row in groups for time in (row.first_seen, row.last_seen)]
    times += time_extent(tx, filters) or ()
    start = min(times)
    width = max((max(times) - start) / _SLICES + MICROSECOND, _SHORTEST_SLICE)
    trends = {(row.kind, row.cause): [0] * _SLICES for row in groups}
    agents: dict[tuple[str, str], set[str]] = {key: set() for key in trends}
    for kind, cause, agent, index, count in _slices(tx, conditions, start, width):
        trends[kind, cause][index] += count
        agents[kind, cause].add(agent or NOT_SET)
    items = [
        Cause(
            **row._asdict() | {"kind": FindingKind(row.kind)},
            runs_since=_runs_since(tx, filters, agents[row.kind, row.cause], row.last_seen),
            trend=trends[row.kind, row.cause],
        )
        for row in groups[:_MOST_CAUSES]
    ]
    return Causes(items, len(groups), start, start + width * _SLICES)


def count_unverified(tx: Tx, filters: RunFilters) -> int:
    """The runs that answered although their verification was degraded."""
    degraded = sa.select(findings.c.run_id).where(
        findings.c.project_id == tx.project.id,
        findings.c.kind == FindingKind.DEGRADED_VERIFICATION.value,
        UNDISMISSED,
    )
    if tx.value(degraded.limit(1)) is None:
        return 0
    answered = runs.c.outcome == Outcome.ANSWERED.value
    query = sa.select(sa.func.count()).where(runs.c.id.in_(degraded), answered)
    return int(tx.value(query.where(*run_conditions(tx, filters))))


def _grouped(conditions: list[Condition]) -> sa.Select[Any, Any]:
    joined = findings.join(runs, runs.c.id == findings.c.run_id)
    return sa.select(*_KEY).select_from(joined).where(*conditions).group_by(*_KEY)


def _slices(tx: Tx, conditions: list[Condition], start: datetime, width: timedelta) -> list[Any]:
    elapsed = sa.type_coerce(TRUSTED_TIME, sa.BigInteger) - to_microseconds(start)
    index = (elapsed // (width // MICROSECOND)).label("slice")
    query = _grouped([*conditions, UNDISMISSED]).add_columns(runs.c.agent, index, sa.func.count())
    return tx.rows(query.group_by(runs.c.agent, "slice"))


def _runs_since(tx: Tx, filters: RunFilters, agents: set[str], last_seen: datetime) -> int:
    since = filters.replace(start=last_seen + MICROSECOND, agent=sorted(agents))
    return tally(tx, since, repeats=False).runs if agents else 0
