"""Removing golden items without trace. Deleting one, by contrast, keeps its history."""

from collections.abc import Collection

import sqlalchemy as sa

from demur import grading
from demur.grading.candidates import fill_missing_inputs
from demur.grading.frozen import forget_items
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_versions, run_bodies, runs


def purge_items(tx: Tx, keys: Collection[int]) -> None:
    if not keys:
        return
    of_items = in_list(tx.session, golden_versions.c.item_id, keys)
    questions = tx.values(sa.select(golden_versions.c.question).where(of_items))
    borrowers = tx.values(
        sa.select(runs.c.id)
        .join(run_bodies)
        .where(runs.c.project_id == tx.project.id, runs.c.question_key.is_(None))
        .where(in_list(tx.session, run_bodies.c.borrowed_input, questions))
    )
    fill_missing_inputs(tx, load_bodies(tx, borrowers), dict.fromkeys(borrowers))
    grading.regrade_later(tx, keys)
    # Clear the runs' foreign keys to the items now, so that the items can be deleted.
    linked = in_list(tx.session, runs.c.linked_item_id, keys)
    holders = tx.values(
        sa.select(runs.c.id).where(in_list(tx.session, runs.c.golden_item_id, keys))
    )
    tx.session.execute(sa.update(runs).where(linked).values(linked_item_id=None))
    tx.session.execute(sa.delete(golden_versions).where(of_items))
    forget_items(tx, keys)
    grading.regrade(tx, holders)
    tx.session.execute(sa.delete(golden_items).where(in_list(tx.session, golden_items.c.id, keys)))
