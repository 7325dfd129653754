"""Reading golden items and their history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError, NotFoundError
from demur.golden.sets import IS_CURRENT, find_set
from demur.golden.wordings import remembered_wordings
from demur.rules.fields import read_cursor
from demur.rules.golden_item import Item, distinct_wordings
from demur.rules.text import fold
from demur.rules.vocabulary import Grading
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, golden_wordings


class StoredItem(Item):
    id: str
    golden_set: str


class Version(StoredItem):
    """One edit of an item."""

    author: str
    edited_at: datetime
    effective_to: datetime | None
    active: bool
    deleted: bool


@dataclass(frozen=True)
class ItemPage:
    items: list[StoredItem]
    total: int
    next: str | None


def versions(tx: Tx) -> sa.Select[Any]:
    return (
        sa.select(golden_versions, golden_items.c.external_id, golden_sets.c.name.label("set_name"))
        .select_from(golden_versions.join(golden_items).join(golden_sets))
        .where(golden_sets.c.project_id == tx.project.id)
    )


def item_fields(row: sa.Row[Any]) -> dict[str, Any]:
    return {
        "id": row.external_id,
        "question": row.question,
        "wordings": row.wordings,
        "context": row.context,
        "answerable": row.answerable,
        "answers": row.answers,
        "evidence": row.evidence,
        "grading": Grading(row.grading),
        "tags": row.tags,
        "effective_from": row.effective_from,
        "metadata": row.extra,
    }


def stored_item(row: sa.Row[Any]) -> StoredItem:
    return StoredItem.model_construct(**item_fields(row), golden_set=row.set_name)


def stored_items(tx: Tx, rows: Sequence[sa.Row[Any]]) -> list[StoredItem]:
    """As `stored_item`, with the wordings remembered from runs after the written ones."""
    remembered = remembered_wordings(tx, {row.item_id for row in rows})
    found = [stored_item(row) for row in rows]
    for item, row in zip(found, rows, strict=True):
        if more := remembered[row.item_id]:
            item.wordings = distinct_wordings([*item.wordings, *more], [item.question])
    return found


def list_items(
    tx: Tx,
    set_name: str,
    *,
    limit: int,
    cursor: str | None = None,
    q: str | None = None,
    answerable: bool | None = None,
) -> ItemPage:
    """Items in the order in which they were first added."""
    query = versions(tx).where(golden_items.c.set_id == find_set(tx, set_name).id, IS_CURRENT)
    if q and q.strip():
        in_a_wording = sa.exists().where(
            golden_wordings.c.item_id == golden_items.c.id,
            golden_wordings.c.run_id.is_not(None)
            | (golden_wordings.c.version_id == golden_versions.c.id),
            _has_words(golden_wordings, q),
        )
        named = golden_items.c.external_id == q
        query = query.where(_has_words(golden_versions, q) | named | in_a_wording)
    if answerable is not None:
        query = query.where(golden_versions.c.answerable == answerable)
    total = tx.value(query.with_only_columns(sa.func.count()))
    after = query.where(golden_items.c.id > read_cursor(cursor))
    rows = tx.rows(after.order_by(golden_items.c.id).limit(limit + 1))
    following = str(rows[limit - 1].item_id) if len(rows) > limit else None
    return ItemPage(stored_items(tx, rows[:limit]), total, following)


def _has_words(table: sa.Table, q: str) -> sa.ColumnElement[bool]:
    question = table.c.folded_question
    has_each = (question.contains(word, autoescape=True) for word in fold(q).split()[:20])
    return sa.and_(sa.true(), *has_each)


def export_items(tx: Tx, set_name: str) -> list[StoredItem]:
    """Every version in force, so that an item with dated edits comes back with all of them."""
    in_set = golden_items.c.set_id == find_set(tx, set_name).id
    order = (golden_items.c.id, golden_versions.c.effective_from.nulls_first())
    query = versions(tx).where(in_set, golden_versions.c.active).order_by(*order)
    return stored_items(tx, tx.rows(query))


def item_key(tx: Tx, set_name: str, item_id: str) -> int:
    """The row id of an item, deleted or not."""
    key: int | None = tx.value(
        sa.select(golden_items.c.id).where(
            golden_items.c.set_id == find_set(tx, set_name).id,
            golden_items.c.external_id == item_id,
        )
    )
    if key is None:
        raise NotFoundError(f"The golden set {set_name!r} has no item {item_id!r}.")
    return key


def find_item(tx: Tx, set_name: str, item_id: str) -> StoredItem:
    this_item = golden_items.c.id == item_key(tx, set_name, item_id)
    if not (rows := tx.rows(versions(tx).where(this_item, IS_CURRENT))):
        raise NotFoundError(f"The item {item_id!r} was deleted from {set_name!r}.")
    return stored_items(tx, rows)[0]


def set_holding(tx: Tx, item_id: str) -> str:
    """The name of the one set that has an item with this id."""
    found = tx.rows(versions(tx).where(golden_items.c.external_id == item_id, IS_CURRENT))
    names = sorted(str(row.set_name) for row in found)
    if not names:
        raise NotFoundError(f"No golden set has an item {item_id!r}.")
    if len(names) > 1:
        cause = f"is required, because {item_id!r} is in {' and '.join(map(repr, names))}"
        raise InvalidInputError.because(cause, "set")
    return names[0]


def item_history(tx: Tx, set_name: str, item_id: str) -> list[Version]:
    """Newest edit first."""
    query = versions(tx).where(golden_items.c.id == item_key(tx, set_name, item_id))
    return [
        Version.model_construct(
            **item_fields(row),
            golden_set=row.set_name,
            author=row.author,
            edited_at=row.created_at,
            effective_to=row.effective_to,
            active=row.active,
            deleted=row.deleted,
        )
        for row in tx.rows(query.order_by(golden_versions.c.id.desc()))
    ]


def item_as_of(tx: Tx, set_name: str, item_id: str, moment: datetime) -> StoredItem | None:
    """The version of the item that was in effect at that moment."""
    begins, ends = golden_versions.c.effective_from, golden_versions.c.effective_to
    rows = tx.rows(
        versions(tx)
        .where(golden_sets.c.name == set_name, golden_items.c.external_id == item_id)
        .where(golden_versions.c.active)
        .where(begins.is_(None) | (begins <= moment), ends.is_(None) | (ends > moment))
    )
    return stored_item(rows[0]) if rows else None
