"""The record of the queue's draws: which runs they could have reached, and with what chance."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from demur.rules.draws import Drawn, DrawSeries, chance_of_draw
from demur.rules.estimation import Side
from demur.rules.filters import NONE, RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, parse_instant, to_microseconds
from demur.rules.vocabulary import UNSURE
from demur.storage.selection import Condition, run_conditions
from demur.storage.snapshots import once_a_snapshot
from demur.storage.store import Tx
from demur.storage.tables import Pool, draws, labels, retractions, runs

SAMPLED_POOLS = {Pool.UNJUDGED: Side.REFUSALS, Pool.UNJUDGED_ANSWERS: Side.ANSWERS}
STANDS = sa.and_(
    labels.c.verdict != UNSURE, ~sa.exists().where(retractions.c.label_id == labels.c.id)
)
# A draw that gave no verdict is left out, as if it had not been made.
_DRAWS = (
    sa.select(*draws.c["run_id", "pool", "drawn_at", "last_run_id"])
    .add_columns(sa.cast(draws.c.filters, sa.String), draws.c.pool_size + draws.c.passed_over)
    .where(draws.c.project_id == sa.bindparam("project"), draws.c.pool.in_(map(str, SAMPLED_POOLS)))
    .where(sa.exists().where(runs.c.id == draws.c.run_id, runs.c.verdict != ""))
    .where(sa.exists().where(labels.c.draw_id == draws.c.id, STANDS))
    .order_by(draws.c.drawn_at, draws.c.id)
)


@dataclass(frozen=True)
class _Frame:
    """What some draws were made from: one side, a filter, and a stretch of time."""

    side: Side
    scope: str
    start: int
    end: int


class Reach:
    def __init__(self, tx: Tx, made: dict[_Frame, list[Drawn]], drawn_runs: set[int]) -> None:
        self.drawn_runs = drawn_runs
        self.draws = {s: sum(len(made[f]) for f in made if f.side == s) for s in Side}
        self._frames = {frame: DrawSeries(its) for frame, its in made.items()}
        self._times = sorted({cut for frame in made for cut in (frame.start, frame.end)})
        self._scopes = sorted({frame.scope for frame in made})
        self._last_runs = sorted({each.last_run_id for its in made.values() for each in its})
        flags = [sa.case((_in_scope(tx, scope), "1"), else_="0") for scope in self._scopes]
        # What `chance` needs of a run. The last is a digit for each filter that was drawn under.
        self.columns = (
            runs.c.id,
            sa.type_coerce(runs.c.started_at, sa.BigInteger),
            runs.c.text_dropped_at,
            sum(flags[1:], flags[0]),
        )
        self._reaching = cache(self._series)
        self._chances: dict[tuple[object, ...], float] = {}

    def chance(self, side: Side, run: Sequence[Any], since: datetime | None = None) -> float:
        """For a row that begins with `columns`."""
        key, started_at, dropped_at, inside = run[:4]
        time = bisect_right(self._times, started_at)
        alike = (side, time, inside, bisect_left(self._last_runs, key), since, dropped_at)
        if (chance := self._chances.get(alike)) is None:
            series = self._reaching(side, time, inside)
            chance = self._chances[alike] = chance_of_draw(series, key, since, dropped_at)
        return chance

    def _series(self, side: Side, time: int, inside: str) -> Sequence[DrawSeries]:
        return [
            series
            for frame, series in self._frames.items()
            if frame.side == side
            and time > 0
            and frame.start <= self._times[time - 1] < frame.end
            and inside[self._scopes.index(frame.scope)] == "1"
        ]


@once_a_snapshot
def read_reach(tx: Tx) -> Reach | None:
    """None if the queue has drawn no verdict."""
    made, seen = defaultdict(list), set()
    frame_of = cache(_frame)
    for run_key, pool, at, last_run_id, filters, size in tx.rows(_DRAWS, project=tx.project.id):
        if run_key not in seen:
            seen.add(run_key)
            made[frame_of(pool, filters)].append(Drawn(at, last_run_id, size))
    return Reach(tx, made, seen) if made else None


def last_draw_at(tx: Tx) -> datetime | None:
    """When the queue last drew a run that is in a sample. No estimate speaks for later runs."""
    latest = _DRAWS.with_only_columns(draws.c.drawn_at).order_by(None)
    query = latest.order_by(draws.c.drawn_at.desc()).limit(1)
    return next(iter(tx.values(query, project=tx.project.id)), None)


def _frame(pool: str, recorded: str) -> _Frame:
    filters = json.loads(recorded)
    start, end = (
        parse_instant(filters.pop(*bound)) for bound in (("from", EPOCH), ("to", END_OF_TIME))
    )
    scope = json.dumps(filters, sort_keys=True)
    return _Frame(SAMPLED_POOLS[Pool(pool)], scope, to_microseconds(start), to_microseconds(end))


def _in_scope(tx: Tx, scope: str) -> Condition:
    """Whether a run passed a draw's filter then, when no label had yet changed its standing."""
    filters = RunFilters.model_validate_json(scope)
    conditions = run_conditions(tx, filters.without_standing())
    if filters.outcome:
        conditions.append(runs.c.reported_outcome.in_(map(str, filters.outcome)))
    if filters.reason_code:
        reported = sa.func.coalesce(runs.c.reported_reason_code, NONE)
        conditions.append(reported.in_(filters.reason_code))
    return sa.and_(*conditions)
