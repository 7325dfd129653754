"""Reading the inclusion probabilities of the runs that still wait in a pool."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add
from typing import Any

import sqlalchemy as sa

from demur.metrics.estimates.cells import DIMENSION_VALUES, RunsByTime
from demur.metrics.estimates.inclusion import SAMPLED_POOLS, InclusionProbabilities
from demur.metrics.estimates.suggestions import latest_judge, stratum_column
from demur.queries.conditions import Condition, run_conditions
from demur.queries.ranges import TimeRange, merged, within
from demur.queries.sampling import every_nth, in_sample, prime_from
from demur.queries.time_buckets import HOUR
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import REFUSALS, Outcome, Verdict, VerdictSource
from demur.storage.dialect import in_list
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import Pool, runs, subtotals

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


# By whether a draw could have reached the run, and its suggestion: one over its probability.
Weights = RunsByTime[tuple[bool, str | None], float]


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
) -> Weights:
    """Read about one run in `step`: systematically, or by hash if the pool is too large to scan."""
    waiting = _waiting(tx, filters, pool)
    if step == 1 or is_large:
        chosen = [*waiting, *in_sample(1 / step)]
    else:
        chosen = [in_list(tx.session, runs.c.id, every_nth(tx, step, waiting))]
    return _weights(_read(tx, pool, inclusion, chosen))


@cached_per_transaction
def read_unreached(
    tx: Tx,
    filters: RunFilters,
    pool: Pool,
    spans: tuple[TimeRange, ...],
    inclusion: InclusionProbabilities,
) -> Weights:
    """Every waiting run whose inclusion probability is zero; with `spans`, only in those times."""
    doubtful = ~inclusion.in_a_frame(pool, filters)
    if days := _days_with_dropped_text(tx, pool):
        doubtful |= within("run.started_at", days) & runs.c.text_dropped_at.is_not(None)
    conditions = [doubtful, *_waiting(tx, filters, pool)]
    if spans:
        conditions.append(within("run.started_at", spans))
    found = _read(tx, pool, inclusion, conditions)
    return _weights((row, probability) for row, probability in found if not probability)


@cached_per_transaction
def _days_with_dropped_text(tx: Tx, pool: Pool) -> list[TimeRange]:
    """The days on which some waiting runs are not in the queue's pool, as happens without text."""
    waiting: sa.ColumnElement[int] = subtotals.c[Verdict.UNGRADED_ANSWER]
    if side := SAMPLED_POOLS.get(pool):
        size, judged = (
            reduce(add, [subtotals.c[name] for name in names])
            for names in (side.outcomes, side.verdicts)
        )
        waiting = size - judged
    day = sa.type_coerce(subtotals.c.started_at, sa.BigInteger)
    query = sa.select(day).where(subtotals.c.project_id == tx.project.id, subtotals.c.hours == 24)
    query = query.where(waiting != subtotals.c[f"pool_{pool}"]).distinct().order_by(day)
    return merged((start, start + 24 * HOUR) for start in tx.values(query))


def _waiting(tx: Tx, filters: RunFilters, pool: Pool) -> list[Condition]:
    outcomes, verdict = _OUTCOMES_AND_VERDICT[pool]
    standing = [runs.c.outcome.in_(map(str, outcomes)), runs.c.verdict == verdict]
    return [*run_conditions(tx, filters), *standing]


def _read(
    tx: Tx, pool: Pool, inclusion: InclusionProbabilities, conditions: Sequence[Condition]
) -> Iterator[tuple[Any, float]]:
    query = sa.select(*inclusion.columns, stratum_column(tx), *DIMENSION_VALUES)
    if pool == Pool.UNGRADED_ANSWERS:
        query = query.where(runs.c.verdict_source == VerdictSource.GOLDEN.value)
    return ((row, inclusion.probability(pool, row)) for row in tx.rows(query.where(*conditions)))


def _weights(found: Iterable[tuple[Any, float]]) -> Weights:
    return RunsByTime((row[1], (p > 0, row[4]), p and 1 / p, row) for row, p in found)
