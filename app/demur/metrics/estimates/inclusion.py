"""Inclusion probabilities: which runs the queue's draws could have chosen, and how likely."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.metrics.estimates.draws import Drawn, DrawSeries, inclusion_probability
from demur.queries.conditions import Condition, run_conditions
from demur.queries.ranges import step_function
from demur.rules.filters import NONE, RunFilters
from demur.rules.instants import (
    END_OF_TIME,
    EPOCH,
    from_microseconds,
    parse_instant,
    to_microseconds,
)
from demur.rules.support import Side
from demur.rules.vocabulary import UNSURE
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import Pool, draws, labels, retractions, runs

SAMPLED_POOLS = {Pool.UNJUDGED: Side.REFUSALS, Pool.UNJUDGED_ANSWERS: Side.ANSWERS}
_POOLS = (*SAMPLED_POOLS, Pool.UNGRADED_ANSWERS)
_SCOPES_IN_SQL = 100
_ENDS_OF_TIME = {to_microseconds(EPOCH), to_microseconds(END_OF_TIME)}
LABEL_IN_FORCE = sa.and_(
    labels.c.verdict != UNSURE, ~sa.exists().where(retractions.c.label_id == labels.c.id)
)
# A draw that gave no verdict is left out, as if it had not been made.
_DRAWS = (
    sa.select(sa.type_coerce(draws.c.drawn_at, sa.BigInteger), draws.c.run_id)
    .add_columns(draws.c.pool, sa.cast(draws.c.filters, sa.String))
    .add_columns(draws.c.last_run_id, draws.c.pool_size + draws.c.passed_over)
    .where(draws.c.project_id == sa.bindparam("project"), draws.c.pool.in_(map(str, _POOLS)))
    .where(sa.exists().where(runs.c.id == draws.c.run_id, runs.c.verdict != ""))
    .where(sa.exists().where(labels.c.draw_id == draws.c.id, LABEL_IN_FORCE))
    .order_by(draws.c.drawn_at, draws.c.id)
)


class _Frame(NamedTuple):
    """A sampling frame: one pool, a filter, and a time range."""

    pool: Pool
    scope: str
    start: int
    end: int


class InclusionProbabilities:
    def __init__(self, tx: Tx, made: dict[_Frame, list[Drawn]], drawn_runs: dict[int, str]) -> None:
        # The pool that each was drawn from, by run key.
        self.drawn_runs = drawn_runs
        self.draws = {p: sum(len(made[f]) for f in made if f.pool == p) for p in _POOLS}
        sampled = (its[-1][0] for frame, its in made.items() if frame.pool in SAMPLED_POOLS)
        self.last_drawn_at = max(sampled, default=None)
        self._frames = {frame: DrawSeries(its) for frame, its in made.items()}
        # These cut time into periods, each of which is wholly inside or outside every frame.
        self._cuts = sorted({at for its in made for at in (its.start, its.end)} - _ENDS_OF_TIME)
        self._periods = {
            frame: range(
                bisect_right(self._cuts, frame.start), bisect_left(self._cuts, frame.end) + 1
            )
            for frame in made
        }
        self._scopes = sorted({frame.scope for frame in made})
        self._last_runs = sorted(
            {key for its in self._frames.values() for key in its.last_run_keys}
        )
        self._inside = {scope: _in_scope(tx, scope) for scope in self._scopes}
        flags = [sa.case((inside, "1"), else_="0") for inside in self._inside.values()]
        # What `probability` needs of a run. The last has a 1 or 0 for each frame's filter.
        self.columns = (
            runs.c.id,
            sa.type_coerce(runs.c.started_at, sa.BigInteger),
            sa.type_coerce(runs.c.text_dropped_at, sa.BigInteger),
            sum(flags[1:], flags[0]),
        )
        self._reaching: dict[tuple[Pool, int, str], list[DrawSeries]] = {}
        self._probabilities: dict[tuple[object, ...], float] = {}

    def probability(self, pool: Pool, run: Sequence[Any], since: int | None = None) -> float:
        """For a row that begins with `columns`."""
        key, started_at, dropped_at, inside = run[:4]
        period = bisect_right(self._cuts, started_at)
        alike = (pool, period, inside, bisect_left(self._last_runs, key), since, dropped_at)
        if (found := self._probabilities.get(alike)) is None:
            series = self._series(pool, period, inside)
            found = self._probabilities[alike] = inclusion_probability(
                series, key, since, dropped_at
            )
        return found

    def in_a_frame(self, pool: Pool, filters: RunFilters) -> Condition:
        """Of runs that pass the filters and have their text, true only for those a draw reached."""
        scopes = sorted({frame.scope for frame in self._frames if frame.pool == pool})
        given = filters.without_standing().given().items()
        in_frames = [
            (runs.c.id <= self._last_run_reached(pool, scope))
            # Where the filters imply the scope, an index can answer without reading the run.
            & (sa.true() if json.loads(scope).items() <= given else self._inside[scope])
            for scope in scopes[:_SCOPES_IN_SQL]
        ]
        # A filter on a column that is null gives null, which must not pass for either answer.
        return sa.func.coalesce(sa.or_(sa.false(), *in_frames), sa.false(), type_=sa.Boolean)

    def _last_run_reached(self, pool: Pool, scope: str) -> sa.ColumnElement[int]:
        """The highest key that a draw could have chosen among the runs of this run's time."""
        keys = [0] * (len(self._cuts) + 1)
        for key, frame in sorted((its.last_run_keys[-1], f) for f, its in self._frames.items()):
            if (frame.pool, frame.scope) == (pool, scope):
                periods = self._periods[frame]
                keys[periods.start : periods.stop] = [key] * len(periods)
        return step_function("run.started_at", self._cuts, keys)

    def _series(self, pool: Pool, period: int, inside: str) -> Sequence[DrawSeries]:
        if (key := (pool, period, inside)) not in self._reaching:
            self._reaching[key] = [
                self._frames[frame]
                for frame, periods in self._periods.items()
                if frame.pool == pool
                and period in periods
                and inside[self._scopes.index(frame.scope)] == "1"
            ]
        return self._reaching[key]


@cached_per_transaction
def read_inclusion(tx: Tx) -> InclusionProbabilities | None:
    """None if the queue has drawn no verdict."""
    made, seen = defaultdict(list), {}
    frame_of = cache(_frame)
    rows = tx.rows(_DRAWS, project=tx.project.id)
    for at, run_key, pool, filters, last_run_key, size in rows:
        if run_key not in seen:
            seen[run_key] = pool
            made[frame_of(pool, filters)].append((at, last_run_key, size))
    return InclusionProbabilities(tx, made, seen) if made else None


def last_draw_at(tx: Tx) -> datetime | None:
    """When the queue last drew an unjudged run. No estimate covers later runs."""
    inclusion = read_inclusion(tx)
    return from_microseconds(at) if inclusion and (at := inclusion.last_drawn_at) else None


def _frame(pool: str, recorded: str) -> _Frame:
    filters = json.loads(recorded)
    start, end = (
        parse_instant(filters.pop(*bound)) for bound in (("from", EPOCH), ("to", END_OF_TIME))
    )
    scope = json.dumps(filters, sort_keys=True)
    return _Frame(Pool(pool), scope, to_microseconds(start), to_microseconds(end))


def _in_scope(tx: Tx, scope: str) -> Condition:
    """Whether a run passed a draw's filter at the time, before labels changed its outcome."""
    filters = RunFilters.model_validate_json(scope)
    conditions = run_conditions(tx, filters.without_standing())
    if filters.outcome:
        conditions.append(runs.c.reported_outcome.in_(map(str, filters.outcome)))
    if filters.reason_code:
        reported = sa.func.coalesce(runs.c.reported_reason_code, NONE)
        conditions.append(reported.in_(filters.reason_code))
    return sa.and_(*conditions)
