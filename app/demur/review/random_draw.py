"""Drawing one run from a pool, uniformly at random, however large the pool is."""

import random
from collections.abc import Sequence

import sqlalchemy as sa

from demur.queries.conditions import Condition, hours_with_runs
from demur.queries.ranges import within
from demur.review.pools import LARGE_POOLS, MEMBERS, subtotal_of
from demur.rules.filters import RunFilters
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import Pool, runs

_KEYS = sa.select(
    *(sa.select(edge(runs.c.id)).scalar_subquery() for edge in (sa.func.min, sa.func.max))
)
# Up to this size, pick a run with OFFSET. Above it, use rejection sampling on the keys.
_LARGEST_FOR_OFFSET = 200
_ROUNDS = 20


def draw_run(
    tx: Tx, pool: Pool, size: int, filters: RunFilters, is_open: Sequence[Condition]
) -> tuple[int, int]:
    """The drawn run's key, and the highest run key so far. `size` runs must be available."""
    first, last = tx.rows(_KEYS)[0]
    members = sa.select(runs.c.id).where(*is_open, MEMBERS[pool])
    if pool in LARGE_POOLS and size > _LARGEST_FOR_OFFSET:
        keys, tried = range(first, last + 1), members.where(in_list_parameter(runs.c.id, "keys"))
        for _ in range(_ROUNDS):
            if found := tx.values(tried, keys=random.sample(keys, len(keys) // size * 2)):
                return random.choice(found), last
    elif pool in LARGE_POOLS:
        hours = hours_with_runs(tx, filters, _LARGEST_FOR_OFFSET + 1, counting=subtotal_of(pool))
        if len(hours) <= _LARGEST_FOR_OFFSET:
            members = members.where(within("run.started_at", [span for span, _ in hours]))
    # A lease may run out between the count and the draw, but that only lengthens the list.
    return tx.value(members.offset(random.randrange(size)).limit(1)), last
