"""Which runs are waiting for a reviewer."""

from enum import StrEnum
from functools import cache, lru_cache

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.rules.instants import now
from demur.rules.vocabulary import REFUSALS, UNSURE, Outcome, Verdict, VerdictSource
from demur.storage.dialect import is_word
from demur.storage.tables import (
    DrawState,
    Pool,
    draws,
    labels,
    retractions,
    runs,
    second_reviews,
    subtotals,
)


class Kind(StrEnum):
    DAILY = "daily"
    REFUSALS = "refusals"
    ANSWERS = "answers"
    DISPUTES = "disputes"


_REFUSED = runs.c.outcome.in_([str(outcome) for outcome in REFUSALS])
_ANSWERED = runs.c.outcome == Outcome.ANSWERED.value
_SEALED_RUNS = sa.select(second_reviews.c.run_id).where(second_reviews.c.sealed)
_SEALED = runs.c.id.in_(_SEALED_RUNS)
_UNJUDGED = sa.and_(runs.c.verdict == "", ~runs.c.disputed)
_BY_GOLDEN = runs.c.verdict_source == VerdictSource.GOLDEN.value
_BY_JUDGE = runs.c.verdict_source == VerdictSource.JUDGE.value
_UNGRADED = runs.c.verdict == Verdict.UNGRADED_ANSWER.value
_GRADED = runs.c.verdict.in_([Verdict.CORRECT_ANSWER.value, Verdict.WRONG_ANSWER.value])
# Nobody can judge a run whose text is dropped.
_HAS_TEXT = runs.c.text_dropped_at.is_(None)
_UNSURE = is_word(labels.c.verdict, UNSURE)
_HELD = sa.select(draws.c.run_id).where(
    is_word(draws.c.state, DrawState.LEASED),
    draws.c.expires_at > sa.bindparam("now", callable_=lambda: now()),
)

# The pools that can hold millions of runs. The subtotals count them, including sealed runs.
LARGE_POOLS: dict[Pool, Condition] = {
    Pool.UNJUDGED: sa.and_(_REFUSED, _UNJUDGED),
    Pool.MAYBE_RETRIEVAL_MISS: sa.and_(_REFUSED, _BY_GOLDEN, runs.c.maybe_retrieval_miss),
    Pool.GOLDEN: sa.and_(_REFUSED, _BY_GOLDEN, ~runs.c.maybe_retrieval_miss),
    Pool.UNJUDGED_ANSWERS: sa.and_(_ANSWERED, _UNJUDGED),
    Pool.UNGRADED_ANSWERS: sa.and_(_ANSWERED, _UNGRADED, _BY_GOLDEN),
    Pool.GRADED_BY_JUDGE: sa.and_(_ANSWERED, _GRADED, _BY_JUDGE),
}
LARGE_POOL = sa.case((_HAS_TEXT, sa.case(*((its, p.value) for p, its in LARGE_POOLS.items()))))

_WAITING: dict[Pool, Condition] = {
    **{pool: sa.and_(its, ~_SEALED) for pool, its in LARGE_POOLS.items()},
    Pool.SECOND_REVIEW: sa.and_(~_ANSWERED, _SEALED),
    Pool.SECOND_REVIEW_OF_ANSWERS: sa.and_(_ANSWERED, _SEALED),
    Pool.DISPUTED: runs.c.disputed,
}
MEMBERS = {pool: sa.and_(its, _HAS_TEXT) for pool, its in _WAITING.items()}

# Pools that are drawn from as one, so that none of them has to wait until another is empty.
Tier = tuple[Pool, ...]
# In the order in which the queue takes them.
TIERS: dict[Kind, list[Tier]] = {
    Kind.REFUSALS: [
        (Pool.SECOND_REVIEW,),
        (Pool.UNJUDGED,),
        (Pool.MAYBE_RETRIEVAL_MISS,),
        (Pool.GOLDEN,),
    ],
    Kind.ANSWERS: [
        (Pool.SECOND_REVIEW_OF_ANSWERS,),
        (Pool.UNJUDGED_ANSWERS, Pool.UNGRADED_ANSWERS),
        (Pool.GRADED_BY_JUDGE,),
    ],
    Kind.DISPUTES: [(Pool.DISPUTED,)],
}
POOLS = {kind: sum(tiers, ()) for kind, tiers in TIERS.items()}
POOLS[Kind.DAILY] = POOLS[Kind.REFUSALS] + POOLS[Kind.ANSWERS]


@cache
def pool_of(kind: Kind) -> sa.ColumnElement[str]:
    return sa.case(*((MEMBERS[pool], pool.value) for pool in POOLS[kind]))


@cache
def waiting_in(kind: Kind) -> Condition:
    return sa.or_(*(MEMBERS[pool] for pool in POOLS[kind]))


def subtotal_of(pool: Pool) -> sa.Column[int]:
    return subtotals.c[f"pool_{pool}"]


@lru_cache(maxsize=256)
def seen_by(reviewer: str, kind: Kind) -> Condition:
    """Runs that the reviewer skipped or labelled. An admin may still settle their own dispute."""
    labelled = sa.exists().where(
        labels.c.run_id == runs.c.id,
        labels.c.reviewer == reviewer,
        ~sa.exists().where(retractions.c.label_id == labels.c.id),
    )
    return skipped_by(reviewer, kind) | (sa.false() if kind == Kind.DISPUTES else labelled)


def skipped_by(reviewer: str, kind: Kind) -> Condition:
    return runs.c.id.in_(_skipped(reviewer).where(drawn_for(kind)))


@lru_cache(maxsize=256)
def held_by_another(reviewer: str) -> Condition:
    return runs.c.id.in_(_HELD.where(draws.c.reviewer != reviewer))


@lru_cache(maxsize=256)
def exceptions(reviewer: str) -> Condition:
    """Every run of a small pool, and those of a large pool that the reviewer may not be given."""
    others = runs.alias("other")
    return runs.c.id.in_(
        sa.union_all(
            _SEALED_RUNS,
            sa.select(others.c.id).where(others.c.disputed),
            _HELD,
            _skipped(reviewer),
            sa.select(labels.c.run_id).where(labels.c.reviewer == reviewer, _UNSURE),
        )
    )


def drawn_for(kind: Kind) -> Condition:
    return draws.c.pool.in_([str(pool) for pool in POOLS[kind]])


def _skipped(reviewer: str) -> sa.Select[int]:
    theirs = draws.c.reviewer == reviewer
    return sa.select(draws.c.run_id).where(theirs, is_word(draws.c.state, DrawState.SKIPPED))
