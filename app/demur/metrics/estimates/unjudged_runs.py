"""Reading the inclusion probabilities of the runs that still wait in a pool."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from demur.metrics.estimates.inclusion import InclusionProbabilities
from demur.metrics.estimates.suggestions import latest_judge, stratum_column
from demur.queries.conditions import Condition, run_conditions
from demur.queries.ranges import TimeRange, within
from demur.queries.sampling import every_nth, in_sample, prime_from
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import DIMENSION_COLUMNS, REFUSALS, Outcome, Verdict, VerdictSource
from demur.storage.dialect import in_list
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import Pool, runs

DIMENSION_VALUES = [sa.type_coerce(runs.c[name], sa.String) for name in DIMENSION_COLUMNS]

# Up to this many waiting runs are all read. With more, a sample a quarter of this size is read.
_MOST_READ = 2000
# Read this many for each draw, so that this sample adds little error to that of the labels.
_READ_FOR_A_DRAW = 8
# Suggestions help only if their shares are known far better than the labels' are.
_TIMES_MORE_FOR_SUGGESTIONS = 4

_OUTCOMES_AND_VERDICT = {
    Pool.UNJUDGED: (REFUSALS, ""),
    Pool.UNJUDGED_ANSWERS: ((Outcome.ANSWERED,), ""),
    Pool.UNGRADED_ANSWERS: ((Outcome.ANSWERED,), Verdict.UNGRADED_ANSWER.value),
}


class WeightedRun(NamedTuple):
    started_at: int
    groups: Sequence[str]
    probability: float
    suggestion: str | None


def step_for(tx: Tx, pool: Pool, waiting: int, inclusion: InclusionProbabilities) -> int:
    """The sampling interval: one in this many waiting runs is read."""
    most = max(_MOST_READ, _READ_FOR_A_DRAW * inclusion.draws[pool])
    if pool == Pool.UNJUDGED and latest_judge(tx):
        most *= _TIMES_MORE_FOR_SUGGESTIONS
    return 1 if waiting <= most else prime_from(4 * waiting // most)


@cached_per_transaction
def read_waiting(
    tx: Tx,
    filters: RunFilters,
    pool: Pool,
    step: int,
    is_large: bool,
    inclusion: InclusionProbabilities,
) -> list[WeightedRun]:
    """Read about one run in `step`: systematically, or by hash if the pool is too large to scan."""
    waiting = _waiting(tx, filters, pool)
    if step == 1 or is_large:
        return _read(tx, pool, inclusion, [*waiting, *in_sample(1 / step)])
    return _read(
        tx, pool, inclusion, [in_list(tx.session, runs.c.id, every_nth(tx, step, waiting))]
    )


@cached_per_transaction
def read_unreached(
    tx: Tx,
    filters: RunFilters,
    pool: Pool,
    spans: tuple[TimeRange, ...],
    inclusion: InclusionProbabilities,
) -> list[WeightedRun]:
    """Every waiting run in these time ranges whose inclusion probability is zero."""
    doubtful = [within("run.started_at", spans), ~inclusion.surely_reached(pool)]
    found = _read(tx, pool, inclusion, [*_waiting(tx, filters, pool), *doubtful])
    return [run for run in found if not run.probability]


def _waiting(tx: Tx, filters: RunFilters, pool: Pool) -> list[Condition]:
    outcomes, verdict = _OUTCOMES_AND_VERDICT[pool]
    standing = [runs.c.outcome.in_(map(str, outcomes)), runs.c.verdict == verdict]
    return [*run_conditions(tx, filters), *standing]


def _read(
    tx: Tx, pool: Pool, inclusion: InclusionProbabilities, conditions: Sequence[Condition]
) -> list[WeightedRun]:
    query = sa.select(*inclusion.columns, *DIMENSION_VALUES, stratum_column(tx)).where(*conditions)
    if pool == Pool.UNGRADED_ANSWERS:
        query = query.where(runs.c.verdict_source == VerdictSource.GOLDEN.value)
    rows = tx.rows(query)
    return [WeightedRun(row[1], row[4:], inclusion.probability(pool, row), row[-1]) for row in rows]
