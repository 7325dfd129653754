"""How many runs each pool holds for one reviewer, without reading them all."""

from collections import Counter
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.queries.conditions import Condition, bounds, facet_conditions, rollup_for, run_conditions
from demur.queries.ranges import group_by_positions, within
from demur.queries.time_buckets import RAW, ROLLUP_HOURS, plan_reads
from demur.review import pools
from demur.review.pools import LARGE_POOLS, POOLS, Kind
from demur.rules.filters import RunFilters
from demur.storage.store import Tx
from demur.storage.tables import Pool, subtotals

_COUNTS: list[Any] = [sa.func.count().filter(pools.LARGE_POOL.in_([p])) for p in LARGE_POOLS]
_SUMS: list[Any] = [
    sa.func.coalesce(sa.func.sum(pools.subtotal_of(pool)), 0) for pool in LARGE_POOLS
]


class Sizes(NamedTuple):
    open: Counter[Pool]
    # The runs that the reviewer cannot be given, having skipped them or been unsure.
    seen: Counter[Pool]


def read_sizes(tx: Tx, reviewer: str, kind: Kind, filters: RunFilters) -> Sizes:
    """The subtotals count the large pools, and the few runs that are exceptions are read."""
    passes = run_conditions(tx, filters)
    if rollup_for(filters) is not subtotals:
        return _read(tx, reviewer, kind, [*passes, pools.waiting_in(kind)])[0]
    sizes, counted = _read(tx, reviewer, kind, [*passes, pools.exceptions(reviewer)])
    for pool, count in _subtotals(tx, filters).items():
        if pool in POOLS[kind]:
            sizes.open[pool] += count - counted[pool]
    return sizes


def _read(
    tx: Tx, reviewer: str, kind: Kind, conditions: list[Condition]
) -> tuple[Sizes, Counter[Pool]]:
    """Count these runs by their actual pool, and by the pool in which the subtotals count them."""
    keys: list[sa.ColumnElement[Any]] = [
        pools.pool_of(kind),
        pools.seen_by(reviewer, kind),
        pools.held_by_another(reviewer),
        pools.LARGE_POOL,
    ]
    query = sa.select(*keys, sa.func.count()).where(*conditions).group_by(*group_by_positions(keys))
    sizes, counted = Sizes(Counter(), Counter()), Counter[Pool]()
    for pool, is_seen, is_held, large_pool, count in tx.rows(query):
        if pool and not is_held:
            sizes[is_seen][Pool(pool)] += count
        if large_pool:
            counted[Pool(large_pool)] += count
    return sizes, counted


def _subtotals(tx: Tx, filters: RunFilters) -> Counter[Pool]:
    counts = Counter[Pool]()
    for hours, spans in plan_reads(bounds(filters), ROLLUP_HOURS).items():
        if hours == RAW:
            columns, passes = _COUNTS, run_conditions(tx, filters.replace(start=None, end=None))
        else:
            columns = _SUMS
            passes = [*facet_conditions(tx, subtotals, filters), subtotals.c.hours == hours]
        row = tx.rows(sa.select(*columns).where(*passes, within("started_at", spans)))[0]
        counts.update(dict(zip(LARGE_POOLS, map(int, row), strict=True)))
    return counts
