"""Linking a run to a golden item: an existing one, or a new one made from the run."""

import uuid

import sqlalchemy as sa

from demur import grading
from demur.golden.edits import preview_import, save_new_item
from demur.golden.items import find_item, item_key
from demur.rules.golden_item import Item
from demur.runs.lookup import find_run
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, runs


def link(tx: Tx, run_id: str, set_name: str, item_id: str) -> None:
    find_item(tx, set_name, item_id)
    _set_link(tx, run_id, item_key(tx, set_name, item_id))


def unlink(tx: Tx, run_id: str) -> None:
    _set_link(tx, run_id, None)


def add_to_golden_set(
    project: ProjectStore, run_id: str, set_name: str, item: Item, author: str
) -> None:
    with project.write() as tx:
        if preview_import(tx, set_name, [item]).created:
            # Reviving a deleted item with the same words would mix two people's history in one.
            item = item.model_copy(update={"id": f"r-{uuid.uuid4().hex[:12]}"})
        summary = save_new_item(tx, set_name, item, author)
        key = item_key(tx, set_name, summary.ids[0])
        if summary.created:
            made = sa.update(golden_items).where(golden_items.c.id == key)
            run = find_run(tx, run_id)
            whose = {"source_user_id": run.user_id, "source_conversation_id": run.conversation_id}
            tx.session.execute(made.values(whose))
        _set_link(tx, run_id, key)
    grading.catch_up(project)


def _set_link(tx: Tx, run_id: str, item: int | None) -> None:
    key = find_run(tx, run_id).id
    tx.session.execute(sa.update(runs).where(runs.c.id == key).values(linked_item_id=item))
    grading.regrade(tx, [key])
