"""Listing and finding golden sets."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.errors import NotFoundError
from demur.storage.store import Tx
from demur.storage.tables import GoldenSet, golden_items, golden_sets, golden_versions

# An item's active version with the latest effective date.
IS_CURRENT = sa.and_(golden_versions.c.active, golden_versions.c.effective_to.is_(None))


@dataclass(frozen=True)
class SetSummary:
    name: str
    items: int
    answerable: int


def list_sets(tx: Tx) -> list[SetSummary]:
    current = golden_items.join(
        golden_versions, sa.and_(golden_versions.c.item_id == golden_items.c.id, IS_CURRENT)
    )
    rows = tx.rows(
        sa.select(
            golden_sets.c.name,
            sa.func.count(golden_versions.c.id),
            sa.func.count().filter(golden_versions.c.answerable),
        )
        .select_from(golden_sets.outerjoin(current))
        .where(golden_sets.c.project_id == tx.project.id, ~golden_sets.c.deleted)
        .group_by(golden_sets.c.name)
    )
    return sorted((SetSummary(*row) for row in rows), key=lambda summary: summary.name)


def set_names(tx: Tx) -> list[str]:
    query = sa.select(golden_sets.c.name).where(golden_sets.c.project_id == tx.project.id)
    return sorted(tx.values(query.where(~golden_sets.c.deleted)))


def find_set(tx: Tx, name: str) -> GoldenSet:
    found = look_up_set(tx, name)
    if found is None or found.deleted:
        raise NotFoundError(f"There is no golden set named {name!r}.")
    return found


def ensure_set(tx: Tx, name: str) -> GoldenSet:
    found = look_up_set(tx, name) or GoldenSet(project_id=tx.project.id, name=name)
    found.deleted = False
    tx.session.add(found)
    tx.session.flush()
    return found


def look_up_set(tx: Tx, name: str) -> GoldenSet | None:
    return tx.session.scalar(
        sa.select(GoldenSet).where(
            golden_sets.c.project_id == tx.project.id, golden_sets.c.name == name
        )
    )
