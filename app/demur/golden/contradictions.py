"""The golden items that reviewers keep contradicting."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.golden.items import StoredItem, stored_item, versions
from demur.golden.sets import IS_CURRENT
from demur.rules.vocabulary import VerdictSource
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, runs


@dataclass(frozen=True)
class Contradiction:
    item: StoredItem
    contradicted: int
    reviewed: int


def contradicted_items(tx: Tx, set_name: str | None = None, limit: int = 20) -> list[Contradiction]:
    """Most often contradicted first."""
    against = sa.func.count().filter(runs.c.contradicts_golden)
    counts = (
        sa.select(runs.c.golden_item_id, against.label("against"), sa.func.count().label("total"))
        .where(runs.c.project_id == tx.project.id, runs.c.golden_item_id.is_not(None))
        .where(runs.c.verdict_source != VerdictSource.GOLDEN.value, ~runs.c.superseded)
        .group_by(runs.c.golden_item_id)
        .having(against > 0)
        .subquery()
    )
    query = (
        versions(tx)
        .join(counts, counts.c.golden_item_id == golden_items.c.id)
        .add_columns(counts.c.against, counts.c.total)
        .where(IS_CURRENT, golden_sets.c.name == set_name if set_name else sa.true())
        .order_by(counts.c.against.desc(), golden_items.c.id)
    )
    rows = tx.rows(query.limit(limit))
    return [Contradiction(stored_item(row), row.against, row.total) for row in rows]
