"""Reading the runs that only a reviewer has judged or graded, and how each came to be chosen."""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.metrics.estimates.cells import DIMENSION_VALUES, RunsByTime
from demur.metrics.estimates.inclusion import LABEL_IN_FORCE, InclusionProbabilities
from demur.metrics.estimates.links import read_link_times
from demur.metrics.estimates.suggestions import stratum_column
from demur.queries.conditions import run_conditions
from demur.rules.filters import RunFilters
from demur.rules.instants import to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, is_retrieval_miss
from demur.rules.vocabulary import REFUSALS, Match, Outcome, Verdict
from demur.storage.dialect import in_list
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import Pool, labels, runs
from demur.storage.tables.review import results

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
# Read as they are stored, since converting each value would take longer than the query.
_STANDING = [
    sa.type_coerce(column, sa.types.NullType())
    for column in (
        *runs.c["verdict", "reason_code", "reported_outcome"],
        _WAS_UNJUDGED,
        _WAS_UNGRADED,
    )
]


class Standing(NamedTuple):
    # The pool of the run's reported outcome, before any label corrected it.
    pool: Pool
    kind: str
    suggestion: str | None


class Reviewed(NamedTuple):
    # With the weight of each: one over its inclusion probability.
    drawn: RunsByTime[Standing, float]
    # With the inclusion probability of each: in all the draws, and in those since its verdict.
    picked: RunsByTime[Standing, tuple[float, float]]


def read_reviewed(tx: Tx, filters: RunFilters, inclusion: InclusionProbabilities) -> Reviewed:
    """Those judged by a label or by a link, whatever the filters' range of time."""
    return _read(tx, filters.replace(start=None, end=None), inclusion)


@cached_per_transaction
def _read(tx: Tx, filters: RunFilters, inclusion: InclusionProbabilities) -> Reviewed:
    drawn, picked, standing_of = [], [], cache(_standing)
    for row in _rows(tx, filters, inclusion):
        drawn_from = inclusion.drawn_runs.get(row[0])
        standing = standing_of(drawn_from, *row[4:10])
        probability = inclusion.probability(standing.pool, row)
        if drawn_from == standing.pool and probability:
            drawn.append((row[1], standing, 1 / probability, row))
        else:
            picked.append((standing, probability, row))
    judged_at = _first_judged(tx, [row[0] for _, probability, row in picked if probability])
    return Reviewed(
        RunsByTime(drawn),
        RunsByTime(
            (
                row[1],
                its,
                (p, p and inclusion.probability(its.pool, row, judged_at.get(row[0]))),
                row,
            )
            for its, p, row in picked
        ),
    )


def _rows(tx: Tx, filters: RunFilters, inclusion: InclusionProbabilities) -> list[Any]:
    query = sa.select(*inclusion.columns, stratum_column(tx), *_STANDING, *DIMENSION_VALUES)
    query = query.where(*run_conditions(tx, filters))
    rows = tx.rows(query.where(_IS_REVIEWED), project=tx.project.id)
    linked = read_link_times(tx).keys()
    if linked and (others := linked - {row[0] for row in rows}):
        rows += tx.rows(query.where(in_list(tx.session, runs.c.id, others), runs.c.verdict != ""))
    return rows


def _standing(
    drawn_from: str | None,
    suggestion: str | None,
    verdict: str,
    reason: str,
    outcome: str,
    was_unjudged: bool,
    was_ungraded: bool,
) -> Standing:
    pool = Pool.UNJUDGED if outcome in REFUSALS else Pool.UNJUDGED_ANSWERS
    # A run that a reviewer linked to its golden item has been in both pools of answers.
    is_graded = was_ungraded and verdict != Verdict.UNGRADED_ANSWER
    if is_graded and (not was_unjudged or drawn_from == Pool.UNGRADED_ANSWERS):
        pool = Pool.UNGRADED_ANSWERS
    return Standing(
        pool, RETRIEVAL_MISS if is_retrieval_miss(verdict, reason) else verdict, suggestion
    )


def _first_judged(tx: Tx, run_keys: Collection[int]) -> dict[int, int]:
    """When each run got its first label or link."""
    query = (
        sa.select(labels.c.run_id, sa.func.min(sa.type_coerce(labels.c.created_at, sa.BigInteger)))
        .where(in_list(tx.session, labels.c.run_id, run_keys), LABEL_IN_FORCE)
        .group_by(labels.c.run_id)
    )
    times = dict(tx.rows(query))
    for run_key, linked_at in read_link_times(tx).items():
        at = to_microseconds(linked_at)
        times[run_key] = min(times.get(run_key, at), at)
    return times
