"""Which runs are waiting for a reviewer."""

from enum import StrEnum

import sqlalchemy as sa

from demur.rules.instants import now
from demur.rules.vocabulary import REFUSALS, VerdictSource
from demur.storage.selection import Condition
from demur.storage.tables import DrawState, draws, labels, retractions, runs


class Kind(StrEnum):
    REFUSALS = "refusals"


class Pool(StrEnum):
    """In the order in which the queue takes them."""

    UNJUDGED = "unjudged"
    MAYBE_RETRIEVAL_MISS = "maybe_retrieval_miss"
    GOLDEN = "golden"


_REFUSED = runs.c.outcome.in_([str(outcome) for outcome in REFUSALS])
_BY_GOLDEN = runs.c.verdict_source == VerdictSource.GOLDEN.value

MEMBERS: dict[Pool, Condition] = {
    Pool.UNJUDGED: sa.and_(_REFUSED, runs.c.verdict == "", ~runs.c.disputed),
    Pool.MAYBE_RETRIEVAL_MISS: sa.and_(_REFUSED, _BY_GOLDEN, runs.c.maybe_retrieval_miss),
    Pool.GOLDEN: sa.and_(_REFUSED, _BY_GOLDEN, ~runs.c.maybe_retrieval_miss),
}


def labelled_by(reviewer: str) -> Condition:
    return runs.c.id.in_(
        sa.select(labels.c.run_id)
        .outerjoin(retractions)
        .where(labels.c.reviewer == reviewer, retractions.c.label_id.is_(None))
    )


def skipped_by(reviewer: str) -> Condition:
    return _drawn(draws.c.reviewer == reviewer, draws.c.state == DrawState.SKIPPED.value)


def held_by_another(reviewer: str) -> Condition:
    leased = draws.c.state == DrawState.LEASED.value
    return _drawn(draws.c.reviewer != reviewer, leased, draws.c.expires_at > now())


def open_to(reviewer: str) -> Condition:
    return sa.and_(~labelled_by(reviewer), ~skipped_by(reviewer), ~held_by_another(reviewer))


def _drawn(*conditions: Condition) -> Condition:
    return runs.c.id.in_(sa.select(draws.c.run_id).where(*conditions))
