"""Finding the items that two sides were both given: golden items, or else tasks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from demur.compare.paired import ItemPair, ItemRun
from demur.queries.conditions import TIME_IS_DOUBTFUL, Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.rates import is_retrieval_miss
from demur.rules.vocabulary import Outcome, VerdictSource
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

# An item counts once, so more attempts than this would cost time and tell little.
_MOST_ATTEMPTS = 100
_DETERMINED = runs.c.outcome.in_([str(each) for each in Outcome if each != Outcome.UNDETERMINED])


def read_pairs(tx: Tx, a: RunFilters, b: RunFilters) -> tuple[list[ItemPair], int]:
    """The pairs, and the smaller of the two sides' counts of judged runs on shared items."""
    sides = [[*run_conditions(tx, filters), _DETERMINED] for filters in (a, b)]
    found = _pair_on(tx, runs.c.golden_item_id, sides)
    # A task id is not indexed, and means nothing from an eval to live traffic.
    if a.source == b.source:
        unmatched = [[*side, runs.c.golden_item_id.is_(None)] for side in sides]
        found += _pair_on(tx, runs.c.task_id, unmatched)
    pairs = [ItemPair(*([_attempt(row) for row in rows] for rows in both)) for both in found]
    return pairs, min(sum(both[side][0].judged for both in found) for side in (0, 1))


def _attempt(row: sa.Row[Any]) -> ItemRun:
    missed = is_retrieval_miss(row.verdict, row.reason_code)
    return ItemRun(
        row.id, row.outcome, row.verdict, missed, row.verdict_source == VerdictSource.GOLDEN
    )


def _pair_on(
    tx: Tx, key: sa.ColumnElement[Any], sides: Sequence[list[Condition]]
) -> list[tuple[list[Any], list[Any]]]:
    keys = (sa.select(key).where(*side, key.is_not(None)) for side in sides)
    shared = sorted(tx.values(sa.intersect(*keys)))
    if not shared:
        return []
    a, b = (_latest(tx, key, [*side, in_list(tx.session, key, shared)]) for side in sides)
    return [(a[each], b[each]) for each in shared]


def _latest(
    tx: Tx, key: sa.ColumnElement[Any], conditions: list[Condition]
) -> dict[Any, list[Any]]:
    newest_first = (TIME_IS_DOUBTFUL, runs.c.started_at.desc(), runs.c.id.desc())
    ranked = (
        sa.select(
            key.label("item"), *runs.c["id", "outcome", "verdict", "verdict_source", "reason_code"]
        )
        .add_columns(
            sa.func.row_number().over(partition_by=key, order_by=newest_first).label("age"),
            sa.func.count().filter(runs.c.verdict != "").over(partition_by=key).label("judged"),
        )
        .where(*conditions)
        .subquery()
    )
    attempts = defaultdict(list)
    query = sa.select(ranked).where(ranked.c.age <= _MOST_ATTEMPTS).order_by(ranked.c.age)
    for row in tx.rows(query):
        attempts[row.item].append(row)
    return attempts
