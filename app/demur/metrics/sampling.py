"""Sorting runs by how they came to be judged, and by which draws could have reached them."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import sqlalchemy as sa

from demur.rules.draws import Drawn, DrawSeries, chance_of_draw
from demur.rules.estimation import Side, Stratum
from demur.rules.filters import NONE, RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, parse_instant, to_microseconds
from demur.rules.vocabulary import REFUSALS, UNSURE, Match, Outcome
from demur.storage.ranges import positions, range_number
from demur.storage.selection import Condition, run_conditions
from demur.storage.store import Tx
from demur.storage.tables import Pool, draws, labels, retractions, runs
from demur.storage.tables.results import results
from demur.storage.tallies import Cell, grouping_columns

Strata = dict[Side, Stratum]

SAMPLED_POOLS = {Pool.UNJUDGED: Side.REFUSALS, Pool.UNJUDGED_ANSWERS: Side.ANSWERS}
_STANDS = sa.and_(
    labels.c.verdict != UNSURE, ~sa.exists().where(retractions.c.label_id == labels.c.id)
)


@dataclass(frozen=True)
class _Frame:
    """What some draws were made from: one side, a filter, and a stretch of time."""

    side: Side
    scope: str
    start: int
    end: int


def read_strata(
    tx: Tx, filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]
) -> dict[Cell, Strata] | None:
    """For each period and group, as in `tally_by`. None if the queue has drawn no verdict."""
    frames, drawn_runs = _read_draws(tx)
    if not frames:
        return None
    periods = [to_microseconds(edge) for edge in edges]
    cuts = {cut for frame in frames for cut in (frame.start, frame.end)}
    times = sorted({*periods, *(cut for cut in cuts if periods[0] < cut < periods[-1])})
    firsts = sorted({0, *(last + 1 for each in frames.values() for last in each.last_run_ids)})
    scopes = sorted({frame.scope for frame in frames})

    @cache
    def reaching(side: Side, time: int, inside: str) -> list[DrawSeries]:
        return [
            series
            for frame, series in frames.items()
            if frame.side == side
            and frame.start <= times[time] < frame.end
            and inside[scopes.index(frame.scope)] == "1"
        ]

    cells: dict[Cell, Strata] = defaultdict(lambda: {side: Stratum() for side in Side})
    labelled_at = _first_labels(tx)
    scope = filters.replace(
        start=max(edges[0], filters.start or EPOCH), end=min(edges[-1], filters.end or END_OF_TIME)
    )
    for row in tx.rows(_census(tx, scope, by, times, [*firsts, 0], scopes)):
        side = Side.REFUSALS if row.refused else Side.ANSWERS
        stratum = cells[bisect_right(periods, times[row.time]) - 1, *row[: len(by)]][side]
        series, run_id = reaching(side, row.time, row.inside), firsts[row.arrival]
        chance = chance_of_draw(series, run_id)
        if row.standing is None:
            stratum.add_unjudged(row.runs, chance)
        elif row.reviewed in drawn_runs and chance:
            stratum.add_drawn(row.standing, chance)
        elif row.reviewed:
            since = chance_of_draw(series, run_id, labelled_at.get(row.reviewed))
            stratum.add_known(row.standing, 1, chance, since)
        else:
            stratum.add_known(row.standing, row.runs)
    return cells


def _read_draws(tx: Tx) -> tuple[dict[_Frame, DrawSeries], set[int]]:
    """A draw that gave no verdict is left out, as if it had not been made."""
    rows = tx.rows(
        sa.select(*draws.c["run_id", "pool", "drawn_at", "last_run_id"])
        .add_columns(sa.cast(draws.c.filters, sa.String).label("filters"))
        .add_columns((draws.c.pool_size + draws.c.passed_over).label("size"))
        .join(runs, runs.c.id == draws.c.run_id)
        .where(draws.c.project_id == tx.project.id, draws.c.pool.in_(map(str, SAMPLED_POOLS)))
        .where(runs.c.verdict != "", sa.exists().where(labels.c.draw_id == draws.c.id, _STANDS))
        .order_by(draws.c.drawn_at, draws.c.id)
    )
    grouped, seen = defaultdict(list), set()
    frame_of = cache(_frame)
    for row in rows:
        if row.run_id not in seen:
            seen.add(row.run_id)
            grouped[frame_of(row.pool, row.filters)].append(
                Drawn(row.drawn_at, row.last_run_id, row.size)
            )
    return {frame: DrawSeries(made) for frame, made in grouped.items()}, seen


def _frame(pool: str, recorded: str) -> _Frame:
    filters = json.loads(recorded)
    start, end = (
        parse_instant(filters.pop(*bound)) for bound in (("from", EPOCH), ("to", END_OF_TIME))
    )
    scope = json.dumps(filters, sort_keys=True)
    return _Frame(SAMPLED_POOLS[Pool(pool)], scope, to_microseconds(start), to_microseconds(end))


def _first_labels(tx: Tx) -> dict[int, datetime]:
    query = sa.select(labels.c.run_id, sa.func.min(labels.c.created_at)).group_by(labels.c.run_id)
    return dict(tx.rows(query.where(labels.c.project_id == tx.project.id, _STANDS)))


def _census(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str],
    times: Sequence[int],
    arrivals: Sequence[int],
    scopes: Sequence[str],
) -> sa.Executable:
    """Runs that every draw treats alike are counted together; reviewed runs come one by one."""
    # A pool held runs by what they were taken for, before any label corrected that.
    taken_for = sa.case((_was_rated(), runs.c.reported_outcome), else_=runs.c.outcome)
    by_golden = runs.c.golden_verdict.is_not(None) & (runs.c.golden_match != Match.LINKED.value)
    was_answer = runs.c.reported_outcome == Outcome.ANSWERED.value
    by_result = was_answer & runs.c.id.in_(sa.select(results.c.run_id))
    is_reviewed = (runs.c.verdict != "") & ~by_golden & ~by_result & _was_rated()
    flags = [sa.case((_in_scope(tx, scope), "1"), else_="0") for scope in scopes]
    keys = [
        *grouping_columns(runs, by),
        taken_for.in_(map(str, REFUSALS)).label("refused"),
        range_number("run.started_at", times).label("time"),
        range_number("run.id", arrivals).label("arrival"),
        sum(flags[1:], flags[0]).label("inside"),
        runs.c.verdict.label("standing"),
        sa.case((is_reviewed, runs.c.id)).label("reviewed"),
    ]
    return (
        sa.select(*keys, sa.func.count().label("runs"))
        .where(*run_conditions(tx, filters))
        .where(runs.c.outcome.in_(map(str, (*REFUSALS, Outcome.ANSWERED))))
        .group_by(*positions(keys))
    )


def _was_rated() -> Condition:
    return runs.c.reported_outcome.in_(map(str, (*REFUSALS, Outcome.ANSWERED)))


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
