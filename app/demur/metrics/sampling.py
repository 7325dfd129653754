"""Sorting runs by how they came to be judged, and by which draws could have reached them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from demur.metrics.reach import STANDS, Reach, read_reach
from demur.rules.estimation import Side, Stratum
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, Tally, is_retrieval_miss
from demur.rules.vocabulary import REFUSALS, Dimension, Match, Outcome, Source
from demur.storage.lots import in_sample
from demur.storage.selection import run_conditions
from demur.storage.snapshots import once_a_snapshot
from demur.storage.store import Tx
from demur.storage.tables import labels, runs
from demur.storage.tables.results import results
from demur.storage.tallies import Cell

Strata = dict[Side, Stratum]

OUTCOMES = {Side.REFUSALS: REFUSALS, Side.ANSWERS: (Outcome.ANSWERED,)}
# Up to this many unjudged runs, each one's chance is worked out. Past it, a quarter as many are.
_MOST_READ = 2000
# So that what is not known of the chances stays small beside what is not known of the verdicts.
_READ_FOR_A_DRAW = 8

_GROUPS = ("agent", "model", "prompt_version", "environment", "eval_id")
_WHO = [sa.type_coerce(runs.c[name], sa.String) for name in _GROUPS]
_FIRST_LABELLED = (
    sa.select(sa.func.min(labels.c.created_at))
    .where(labels.c.run_id == runs.c.id, STANDS)
    .scalar_subquery()
)
_IS_REVIEWED = sa.and_(
    runs.c.id.in_(sa.select(labels.c.run_id).where(labels.c.project_id == sa.bindparam("project"))),
    runs.c.verdict != "",
    runs.c.golden_verdict.is_(None) | (runs.c.golden_match == Match.LINKED.value),
    (runs.c.reported_outcome == REFUSALS[0].value)
    | (runs.c.reported_outcome == REFUSALS[1].value)
    | (runs.c.reported_outcome == Outcome.ANSWERED.value)
    & ~sa.exists().where(results.c.run_id == runs.c.id),
)


class _Run(NamedTuple):
    started_at: int
    groups: Sequence[str]
    chance: float


class _Reviewed(NamedTuple):
    run: _Run
    # A pool held runs by what they were taken for, before any label corrected that.
    side: Side
    verdict: str
    # None for a run that was drawn. For one that was picked, its chance from then on.
    chance_since: float | None


def plain_strata(counted: Tally) -> Strata:
    """With no sample, each verdict counts once and the rest is unknown."""
    strata = {side: Stratum() for side in Side}
    for side, stratum in strata.items():
        for kind in side.kinds:
            stratum.add_known(kind, counted.only(kind))
        stratum.add_unjudged(unjudged(counted, side), chance=0)
    return strata


def unjudged(counted: Tally, side: Side) -> int:
    return counted.total(*OUTCOMES[side]) - counted.total(*side.verdicts)


def read_strata(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str],
    edges: Sequence[datetime],
    tallies: Mapping[Cell, Tally],
) -> dict[Cell, Strata]:
    """For the cells that hold a reviewed run: the others have no sample.

    The edges must take in every run that passes the filters.
    """
    if (reach := read_reach(tx)) is None:
        return {}
    cell_of = _placer(filters, by, edges)
    reviewed: defaultdict[Cell, list[_Reviewed]] = defaultdict(list)
    for each in _read_reviewed(tx, filters.replace(start=None, end=None), reach):
        if cell := cell_of(each.run):
            reviewed[cell].append(each)
    chances: defaultdict[tuple[Cell, Side], Counter[float]] = defaultdict(Counter)
    for side in {e.side for its in reviewed.values() for e in its if e.chance_since is None}:
        waiting = sum(unjudged(counted, side) for counted in tallies.values())
        for run in _read_unjudged(tx, filters, side, waiting, reach):
            if (cell := cell_of(run)) and cell in reviewed:
                chances[cell, side][run.chance] += 1
    return {
        cell: _strata(tallies[cell], its, {side: chances[cell, side] for side in Side})
        for cell, its in reviewed.items()
    }


def _strata(
    counted: Tally, reviewed: Sequence[_Reviewed], chances: Mapping[Side, Counter[float]]
) -> Strata:
    strata = {side: Stratum() for side in Side}
    for each in reviewed:
        if each.chance_since is None:
            strata[each.side].add_drawn(each.verdict, each.run.chance)
        else:
            strata[each.side].add_known(each.verdict, 1, each.run.chance, each.chance_since)
    verdicts = Counter(each.verdict for each in reviewed)
    for side, stratum in strata.items():
        for kind in side.kinds:
            stratum.add_known(kind, counted.only(kind) - verdicts[kind])
        # Where no unjudged run was read, those that were drawn are all there is to go by.
        read = chances[side] or Counter(1 / weight for _, weight in stratum.drawn) or Counter([0.0])
        stratum.add_unjudged_like(unjudged(counted, side), read)
    return strata


def _placer(
    filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]
) -> Callable[[_Run], Cell | None]:
    periods = [to_microseconds(edge) for edge in edges]
    start = to_microseconds(max(edges[0], filters.start or EPOCH))
    end = to_microseconds(min(edges[-1], filters.end or END_OF_TIME))
    columns = [_GROUPS.index("eval_id" if name == Dimension.SOURCE else name) for name in by]

    def group(name: str, value: str) -> str | None:
        if name == Dimension.SOURCE:
            return Source.EVAL if value else Source.LIVE
        return value or None

    def cell_of(run: _Run) -> Cell | None:
        if not start <= run.started_at < end:
            return None
        period = bisect_right(periods, run.started_at) - 1
        if not by:
            return (period,)
        return (period, *[group(name, run.groups[n]) for name, n in zip(by, columns, strict=True)])

    return cell_of


@once_a_snapshot
def _read_reviewed(tx: Tx, filters: RunFilters, reach: Reach) -> list[_Reviewed]:
    """The runs that only a reviewer has judged."""
    standing = (runs.c.verdict, runs.c.reason_code, runs.c.reported_outcome, _FIRST_LABELLED)
    query = sa.select(*reach.columns, *_WHO, *standing).where(_IS_REVIEWED)
    found = []
    for row in tx.rows(query.where(*run_conditions(tx, filters)), project=tx.project.id):
        verdict, reason, outcome, labelled_at = row[-4:]
        verdict = RETRIEVAL_MISS if is_retrieval_miss(verdict, reason) else verdict
        side = Side.REFUSALS if outcome in REFUSALS else Side.ANSWERS
        run = _Run(row[1], row[4:], reach.chance(side, row))
        was_drawn = row[0] in reach.drawn_runs and run.chance
        since = None if was_drawn else reach.chance(side, row, labelled_at)
        found.append(_Reviewed(run, side, verdict, since))
    return found


@once_a_snapshot
def _read_unjudged(
    tx: Tx, filters: RunFilters, side: Side, waiting: int, reach: Reach
) -> list[_Run]:
    most = max(_MOST_READ, _READ_FOR_A_DRAW * reach.draws[side])
    query = sa.select(*reach.columns, *_WHO).where(
        *run_conditions(tx, filters),
        runs.c.outcome.in_([str(outcome) for outcome in OUTCOMES[side]]),
        runs.c.verdict == "",
        *in_sample(1 if waiting <= most else most / 4 / waiting),
    )
    return [_Run(row[1], row[4:], reach.chance(side, row)) for row in tx.rows(query)]
