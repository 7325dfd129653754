"""Which runs are waiting for a reviewer."""

from enum import StrEnum
from functools import cache, lru_cache

import sqlalchemy as sa

from demur.rules.instants import now
from demur.rules.vocabulary import REFUSALS, Outcome, VerdictSource
from demur.storage.selection import Condition
from demur.storage.tables import (
    DrawState,
    Pool,
    draws,
    labels,
    retractions,
    runs,
    second_reviews,
)


class Kind(StrEnum):
    DAILY = "daily"
    REFUSALS = "refusals"
    ANSWERS = "answers"
    DISPUTES = "disputes"


_REFUSED = runs.c.outcome.in_([str(outcome) for outcome in REFUSALS])
_ANSWERED = runs.c.outcome == Outcome.ANSWERED.value
_SEALED = runs.c.id.in_(sa.select(second_reviews.c.run_id).where(second_reviews.c.sealed))
_UNJUDGED = sa.and_(runs.c.verdict == "", ~runs.c.disputed, ~_SEALED)
_BY_GOLDEN = sa.and_(runs.c.verdict_source == VerdictSource.GOLDEN.value, ~_SEALED)

_WAITING: dict[Pool, Condition] = {
    Pool.SECOND_REVIEW: sa.and_(~_ANSWERED, _SEALED),
    Pool.UNJUDGED: sa.and_(_REFUSED, _UNJUDGED),
    Pool.MAYBE_RETRIEVAL_MISS: sa.and_(_REFUSED, _BY_GOLDEN, runs.c.maybe_retrieval_miss),
    Pool.GOLDEN: sa.and_(_REFUSED, _BY_GOLDEN, ~runs.c.maybe_retrieval_miss),
    Pool.SECOND_REVIEW_OF_ANSWERS: sa.and_(_ANSWERED, _SEALED),
    Pool.UNJUDGED_ANSWERS: sa.and_(_ANSWERED, _UNJUDGED),
    Pool.DISPUTED: runs.c.disputed.is_(True),
}
# Nobody can judge a run whose text is dropped.
MEMBERS = {pool: sa.and_(its, runs.c.text_dropped_at.is_(None)) for pool, its in _WAITING.items()}

# In the order in which the queue takes them.
_OF_REFUSALS = (Pool.SECOND_REVIEW, Pool.UNJUDGED, Pool.MAYBE_RETRIEVAL_MISS, Pool.GOLDEN)
_OF_ANSWERS = (Pool.SECOND_REVIEW_OF_ANSWERS, Pool.UNJUDGED_ANSWERS)
POOLS = {
    Kind.DAILY: _OF_REFUSALS + _OF_ANSWERS,
    Kind.REFUSALS: _OF_REFUSALS,
    Kind.ANSWERS: _OF_ANSWERS,
    Kind.DISPUTES: (Pool.DISPUTED,),
}


@cache
def pool_of(kind: Kind) -> sa.ColumnElement[str]:
    return sa.case(*((MEMBERS[pool], pool.value) for pool in POOLS[kind]))


@cache
def waiting_in(kind: Kind) -> Condition:
    return sa.or_(*(MEMBERS[pool] for pool in POOLS[kind]))


@lru_cache(maxsize=256)
def seen_by(reviewer: str, kind: Kind) -> Condition:
    """An admin may settle a dispute that they are party to."""
    labelled = runs.c.id.in_(
        sa.select(labels.c.run_id)
        .outerjoin(retractions)
        .where(labels.c.reviewer == reviewer, retractions.c.label_id.is_(None))
    )
    return skipped_by(reviewer, kind) | (sa.false() if kind == Kind.DISPUTES else labelled)


def skipped_by(reviewer: str, kind: Kind) -> Condition:
    skipped = draws.c.state == DrawState.SKIPPED.value
    return _drawn(draws.c.reviewer == reviewer, skipped, drawn_for(kind))


def held_by_another(reviewer: str) -> Condition:
    leased = draws.c.state == DrawState.LEASED.value
    return _drawn(draws.c.reviewer != reviewer, leased, draws.c.expires_at > now())


def drawn_for(kind: Kind) -> Condition:
    return draws.c.pool.in_([str(pool) for pool in POOLS[kind]])


def _drawn(*conditions: Condition) -> Condition:
    return runs.c.id.in_(sa.select(draws.c.run_id).where(*conditions))
