"""An even sample of a project's runs: every nth, in order of time."""

import math
from collections.abc import Sequence
from itertools import count

import sqlalchemy as sa

from demur.storage.selection import Condition
from demur.storage.store import Tx
from demur.storage.tables import runs


def prime_from(least: int) -> int:
    """A step that no pattern in the traffic, such as two agents taking turns, keeps time with."""
    return next(n for n in count(least) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def every_nth(tx: Tx, step: int, conditions: Sequence[Condition]) -> list[int]:
    """Only the order of the keys matters, so other projects' runs make no difference.

    The runs in between are passed over unread, if an index holds all that the conditions ask.
    """
    place = (runs.c.started_at, runs.c.id)
    passing = sa.select(runs.c.id).where(*conditions).order_by(*place).limit(1)
    found = runs.alias("found")
    first = passing.offset(step // 2).scalar_subquery()
    start = sa.select(found.c.started_at, found.c.id).where(found.c.id == first)
    walk = start.cte("walk", recursive=True)
    later = passing.where(sa.tuple_(*place) > sa.tuple_(walk.c.started_at, walk.c.id))
    following = later.offset(step - 1).correlate(walk).scalar_subquery()
    onward = sa.select(found.c.started_at, found.c.id).join_from(
        walk, found, found.c.id == following
    )
    return tx.values(sa.select(walk.union_all(onward).c.id))
