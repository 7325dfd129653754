"""The golden items that reviewers keep contradicting."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur import grading
from demur.golden.edits import save_items
from demur.golden.items import StoredItem, find_item, stored_item, versions
from demur.golden.sets import IS_CURRENT
from demur.rules.vocabulary import BY_PEOPLE, ReasonCode, Verdict
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, golden_sets, runs


@dataclass(frozen=True)
class Contradiction:
    item: StoredItem
    contradicted: int
    reviewed: int
    # Reviewers disagree with `answerable`, so flipping that field would correct the item.
    can_flip: bool


def contradicted_items(tx: Tx, set_name: str | None = None, limit: int = 20) -> list[Contradiction]:
    """Most often contradicted first."""
    against = sa.func.count().filter(runs.c.contradicts_golden)
    to_refuse = runs.c.verdict.in_([Verdict.TRUE_REFUSAL.value, Verdict.MISSED_REFUSAL.value])
    # A retrieval miss says nothing about the question.
    telling = runs.c.contradicts_golden & (runs.c.reason_code != ReasonCode.RETRIEVAL_MISS.value)
    counts = (
        sa.select(runs.c.golden_item_id, against.label("against"), sa.func.count().label("total"))
        .add_columns(sa.func.count().filter(telling, to_refuse).label("for_refusing"))
        .add_columns(sa.func.count().filter(telling, ~to_refuse).label("for_answering"))
        .where(runs.c.project_id == tx.project.id, runs.c.golden_item_id.is_not(None))
        .where(runs.c.verdict_source.in_(map(str, BY_PEOPLE)), ~runs.c.superseded)
        .group_by(runs.c.golden_item_id)
        .having(against > 0)
        .subquery()
    )
    query = (
        versions(tx)
        .join(counts, counts.c.golden_item_id == golden_items.c.id)
        .add_columns(*counts.c["against", "total", "for_refusing", "for_answering"])
        .where(IS_CURRENT, golden_sets.c.name == set_name if set_name else sa.true())
        .order_by(counts.c.against.desc(), golden_items.c.id)
    )
    rows = tx.rows(query.limit(limit))
    return [
        Contradiction(
            stored_item(row),
            row.against,
            row.total,
            can_flip=bool(row.for_refusing if row.answerable else row.for_answering),
        )
        for row in rows
    ]


def set_answerable(
    project: ProjectStore, set_name: str, item_id: str, answerable: bool, author: str
) -> None:
    """Correct the version that is in force now, leaving its date as it is."""
    with project.write() as tx:
        item = find_item(tx, set_name, item_id).model_copy(update={"answerable": answerable})
        save_items(tx, set_name, [item], author)
    grading.catch_up(project)
