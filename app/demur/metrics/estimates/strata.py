"""Building the strata: how each run came to be judged, and its inclusion probability."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from demur.metrics.estimates.estimator import Strata, Stratum, is_close_call
from demur.metrics.estimates.inclusion import (
    LABEL_IN_FORCE,
    SAMPLED_POOLS,
    InclusionProbabilities,
    read_inclusion,
)
from demur.metrics.estimates.links import read_link_times
from demur.metrics.estimates.suggestions import stratum_column
from demur.metrics.estimates.unjudged_runs import (
    DIMENSION_VALUES,
    WeightedRun,
    read_unreached,
    read_waiting,
    step_for,
)
from demur.queries.conditions import run_conditions
from demur.queries.counts import Cell
from demur.queries.ranges import TimeRange, merged
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, Tally, is_retrieval_miss
from demur.rules.support import Counts, unjudged
from demur.rules.vocabulary import (
    DIMENSION_COLUMNS,
    REFUSALS,
    Dimension,
    Match,
    Outcome,
    Source,
    Verdict,
)
from demur.storage.dialect import in_list
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import Pool, labels, runs
from demur.storage.tables.review import results

# Up to this many unjudged runs, those that no draw could have chosen are counted exactly.
# With more that would slow every page, so it is done only if a sample's count is near the limit.
_MOST_COUNTED = 32_000

_FIRST_LABELLED = (
    sa.select(sa.func.min(labels.c.created_at))
    .where(labels.c.run_id == runs.c.id, LABEL_IN_FORCE)
    .scalar_subquery()
)
_WAS_UNJUDGED = runs.c.golden_verdict.is_(None) | (runs.c.golden_match == Match.LINKED.value)
_WAS_UNGRADED = runs.c.golden_verdict == Verdict.UNGRADED_ANSWER.value
_IS_REVIEWED = sa.and_(
    runs.c.id.in_(sa.select(labels.c.run_id).where(labels.c.project_id == sa.bindparam("project"))),
    runs.c.verdict != "",
    _WAS_UNJUDGED | _WAS_UNGRADED & (runs.c.verdict != Verdict.UNGRADED_ANSWER.value),
    (runs.c.reported_outcome == REFUSALS[0].value)
    | (runs.c.reported_outcome == REFUSALS[1].value)
    | (runs.c.reported_outcome == Outcome.ANSWERED.value)
    & ~sa.exists().where(results.c.run_id == runs.c.id),
)

# Unjudged runs, counted by inclusion probability and suggestion.
_Waiting = Mapping[tuple[float, str | None], float]


class _Reviewed(NamedTuple):
    run: WeightedRun
    # The pool of the run's reported outcome, before any label corrected it.
    pool: Pool
    kind: str
    # None if drawn. If picked by hand, its inclusion probability in the draws since then.
    probability_since: float | None


class _Cells:
    """Which period and group a run is in."""

    def __init__(self, filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]) -> None:
        self._periods = [to_microseconds(edge) for edge in edges]
        self._start = to_microseconds(max(edges[0], filters.start or EPOCH))
        self._end = to_microseconds(min(edges[-1], filters.end or END_OF_TIME))
        columns = [Dimension.EVAL_ID if name == Dimension.SOURCE else name for name in by]
        self._by = list(zip(by, map(DIMENSION_COLUMNS.index, columns), strict=True))

    def of(self, run: WeightedRun) -> Cell | None:
        if not self._start <= run.started_at < self._end:
            return None
        period = bisect_right(self._periods, run.started_at) - 1
        return (period, *[_group(name, run.groups[n]) for name, n in self._by])

    def spans(self, cells: Sequence[Cell]) -> tuple[TimeRange, ...]:
        numbers = sorted({cell[0] for cell in cells})
        return tuple(merged((self._periods[n], self._periods[n + 1]) for n in numbers))


def _group(name: str, value: str) -> str | None:
    if name == Dimension.SOURCE:
        return Source.EVAL if value else Source.LIVE
    return value or None


def plain_strata(counted: Tally) -> Strata:
    """With no sample, each verdict counts once and the rest is unknown."""
    return _add_unjudged(_strata(counted, []), counted, {})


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
    if (inclusion := read_inclusion(tx)) is None:
        return {}
    cells = _Cells(filters, by, edges)
    reviewed: defaultdict[Cell, list[_Reviewed]] = defaultdict(list)
    for each in _read_reviewed(tx, filters.replace(start=None, end=None), inclusion):
        if cell := cells.of(each.run):
            reviewed[cell].append(each)
    strata = {cell: _strata(tallies[cell], its) for cell, its in reviewed.items()}
    probabilities: defaultdict[Cell, dict[Pool, _Waiting]] = defaultdict(dict)
    for pool in inclusion.draws:
        sampled = {c: _of_pool(its, pool) for c, its in strata.items() if _of_pool(its, pool).drawn}
        if sampled:
            waiting = {cell: _waiting(counted, pool) for cell, counted in tallies.items()}
            for cell, its in _read_probabilities(
                tx, filters, cells, pool, sampled, waiting, inclusion
            ).items():
                probabilities[cell][pool] = its
    return {
        cell: _add_unjudged(its, tallies[cell], probabilities[cell]) for cell, its in strata.items()
    }


def count_drawn(
    tx: Tx, filters: RunFilters, edges: Sequence[datetime]
) -> defaultdict[Cell | None, Counts]:
    """For each period, the verdicts of the unjudged runs that the queue drew."""
    counts: defaultdict[Cell | None, Counts] = defaultdict(Counter)
    if not keeps_samples_random(filters) or (inclusion := read_inclusion(tx)) is None:
        return counts
    cells = _Cells(filters, (), edges)
    for each in _read_reviewed(tx, filters.replace(start=None, end=None), inclusion):
        if each.probability_since is None and each.pool in SAMPLED_POOLS:
            its = counts[cells.of(each.run)]
            its[each.kind] += 1
            its[Verdict.TRUE_REFUSAL] += each.kind == RETRIEVAL_MISS
    return counts


def keeps_samples_random(filters: RunFilters) -> bool:
    """Labelling moves runs in and out of some filters, so under them no sample is random."""
    return not filters.reason_code and not filters.selects_by_verdict


def _of_pool(strata: Strata, pool: Pool) -> Stratum:
    return strata.sides[SAMPLED_POOLS[pool]] if pool in SAMPLED_POOLS else strata.ungraded


def _waiting(counted: Tally, pool: Pool) -> int:
    if pool in SAMPLED_POOLS:
        return unjudged(counted.counts, SAMPLED_POOLS[pool])
    return counted.counts[Verdict.UNGRADED_ANSWER]


def _strata(counted: Tally, reviewed: Sequence[_Reviewed]) -> Strata:
    """Strata that hold only the judged runs."""
    strata = Strata()
    for each in reviewed:
        stratum = _of_pool(strata, each.pool)
        if each.probability_since is None:
            stratum.add_drawn(each.kind, each.run.probability, each.run.suggestion)
        else:
            stratum.add_known(
                each.kind, 1, each.run.probability, each.probability_since, each.run.suggestion
            )
    placed = Counter(each.kind for each in reviewed if each.pool in SAMPLED_POOLS)
    for side, stratum in strata.sides.items():
        for kind in side.kinds:
            stratum.add_known(kind, counted.only(kind) - placed[kind])
    return strata


def _add_unjudged(strata: Strata, counted: Tally, probabilities: Mapping[Pool, _Waiting]) -> Strata:
    for pool in (*SAMPLED_POOLS, Pool.UNGRADED_ANSWERS):
        waiting = probabilities.get(pool, {(0, None): _waiting(counted, pool)})
        for (probability, suggestion), count in waiting.items():
            _of_pool(strata, pool).add_unjudged(count, probability, suggestion)
    return strata


def _read_probabilities(
    tx: Tx,
    filters: RunFilters,
    cells: _Cells,
    pool: Pool,
    sampled: Mapping[Cell, Stratum],
    waiting: Mapping[Cell, int],
    inclusion: InclusionProbabilities,
) -> dict[Cell, _Waiting]:
    """For each cell, how many of its unjudged runs have each probability and suggestion."""
    total = sum(waiting.values())
    step = step_for(tx, pool, total, inclusion)
    read: defaultdict[Cell | None, Counter[tuple[float, str | None]]] = defaultdict(Counter)
    for run in read_waiting(tx, filters, pool, step, total > _MOST_COUNTED, inclusion):
        read[cells.of(run)][run.probability, run.suggestion if run.probability else None] += 1
    unreached = {c: round(waiting[c] * read[c][0, None] / max(read[c].total(), 1)) for c in sampled}
    if step > 1 and (
        unsure := [
            cell
            for cell, judged in sampled.items()
            if total <= _MOST_COUNTED
            or is_close_call(unreached[cell], judged.size + waiting[cell], step)
        ]
    ):
        found = read_unreached(tx, filters, pool, cells.spans(unsure), inclusion)
        exact = Counter(map(cells.of, found))
        unreached |= {cell: exact[cell] for cell in unsure}
    probabilities: dict[Cell, _Waiting] = {}
    for cell, stratum in sampled.items():
        del read[cell][0, None]
        # If no unjudged run was read, use the probabilities of the drawn runs.
        like = read[cell] or Counter((1 / run.weight, None) for run in stratum.drawn)
        reached = waiting[cell] - unreached[cell]
        counts = {alike: n * reached / like.total() for alike, n in like.items()}
        probabilities[cell] = {(0.0, None): unreached[cell], **counts}
        stratum.suggested_variance = max(1 / max(read[cell].total(), 1) - 1 / max(reached, 1), 0)
    return probabilities


@cached_per_transaction
def _read_reviewed(
    tx: Tx, filters: RunFilters, inclusion: InclusionProbabilities
) -> list[_Reviewed]:
    """The runs that only a reviewer has judged or graded, by a label or by a link."""
    standing = runs.c["verdict", "reason_code", "reported_outcome"]
    earlier = (_WAS_UNJUDGED, _WAS_UNGRADED, _FIRST_LABELLED)
    query = sa.select(
        *inclusion.columns, *DIMENSION_VALUES, stratum_column(tx), *standing, *earlier
    )
    query = query.where(*run_conditions(tx, filters))
    rows = tx.rows(query.where(_IS_REVIEWED), project=tx.project.id)
    link_times = read_link_times(tx)
    if others := link_times.keys() - {row[0] for row in rows}:
        rows += tx.rows(query.where(in_list(tx.session, runs.c.id, others), runs.c.verdict != ""))
    found = []
    for row in rows:
        suggestion, verdict, reason, outcome, was_unjudged, was_ungraded, labelled_at = row[-7:]
        judged_at = min(filter(None, (labelled_at, link_times.get(row[0]))), default=None)
        drawn_from = inclusion.drawn_runs.get(row[0])
        pool = Pool.UNJUDGED if outcome in REFUSALS else Pool.UNJUDGED_ANSWERS
        # A run that a reviewer linked to its golden item has been in both pools of answers.
        is_graded = was_ungraded and verdict != Verdict.UNGRADED_ANSWER
        if is_graded and (not was_unjudged or drawn_from == Pool.UNGRADED_ANSWERS):
            pool = Pool.UNGRADED_ANSWERS
        run = WeightedRun(row[1], row[4:], inclusion.probability(pool, row), suggestion)
        since = (
            None
            if drawn_from == pool and run.probability
            else inclusion.probability(pool, row, judged_at)
        )
        kind = RETRIEVAL_MISS if is_retrieval_miss(verdict, reason) else verdict
        found.append(_Reviewed(run, pool, kind, since))
    return found
