"""Changing runs' golden links from the Review screens, in ways that can be taken back."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from demur.errors import ConflictError, NotFoundError
from demur.golden.edits import delete_item
from demur.golden.items import find_item, item_as_of, item_history, item_key
from demur.grading.candidates import items_asking
from demur.review import golden_links
from demur.review.golden_links import Linked
from demur.rules.golden_item import Item
from demur.rules.text import question_key
from demur.runs.lookup import find_run
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import (
    Draw,
    DrawState,
    draws,
    golden_items,
    golden_sets,
    golden_wordings,
    runs,
)

# The name of a golden set, and the id of one of its items.
ItemName = tuple[str, str]


def link(tx: Tx, run_id: str, reviewer: str, item: ItemName, *, remember: bool) -> Linked:
    check_in_effect(tx, [run_id], item)
    before = _link_of(tx, run_id)
    linked = golden_links.link(tx, run_id, *item, remember=remember)
    _record(tx, run_id, reviewer, before)
    return linked


def unlink(tx: Tx, run_id: str, reviewer: str) -> None:
    before = _link_of(tx, run_id)
    golden_links.unlink(tx, run_id)
    _record(tx, run_id, reviewer, before)


def add_item(tx: Tx, run_id: str, reviewer: str, set_name: str, item: Item) -> None:
    before = _link_of(tx, run_id)
    item_id, is_new = make_item(tx, [run_id], set_name, item, reviewer)
    _record(tx, run_id, reviewer, before, made=(set_name, item_id) if is_new else None)


def check_in_effect(tx: Tx, run_ids: Sequence[str], item: ItemName) -> None:
    find_item(tx, *item)
    for run_id in run_ids:
        if item_as_of(tx, *item, find_run(tx, run_id).started_at) is None:
            raise ConflictError(
                f"That item took effect only after the run “{run_id}”, so it cannot grade it."
            )


def make_item(
    tx: Tx, run_ids: Sequence[str], set_name: str, item: Item, author: str
) -> tuple[str, bool]:
    """The item's id, and whether it is new. No question gets a second item: the two could clash."""
    asked = question_key(item.question)
    holders = items_asking(tx, {asked})[asked]
    for other in holders:
        is_the_same = other.set_name == set_name and question_key(other.question) == asked
        if not (is_the_same and not other.context):
            raise ConflictError(
                f"The golden set “{other.set_name}” already has this question. If two items "
                "disagreed, its runs would lose their verdicts, so edit that item instead."
            )
    return golden_links.make_item(tx, run_ids, set_name, item, author), not holders


def take_back(tx: Tx, draw: Draw, run_id: str) -> tuple[str, ItemName | None]:
    """Undo the draw's last change of link. Says what was undone, and which item it had made."""
    *earlier, change = draw.link_changes or []
    draw.link_changes = earlier or None
    was_linked, before = _link_of(tx, run_id) is not None, change["before"]
    golden_links.unlink(tx, run_id)
    what = "the link" if was_linked else "the unlinking"
    if before:
        set_name, item_id = before["item"]
        try:
            golden_links.link(tx, run_id, set_name, item_id, remember=before["remembered"])
        except NotFoundError:
            what += ", but the earlier item has been deleted, so the run is not linked"
    return what, tuple(change["made"]) if change["made"] else None


def remove_if_unused(project: ProjectStore, item: ItemName, author: str) -> bool:
    """Delete an item that is just as its author made it, and that no run is linked to."""
    with project.read() as tx:
        history = item_history(tx, *item)
        is_linked = sa.exists().where(runs.c.linked_item_id == item_key(tx, *item))
        in_use = tx.value(sa.select(is_linked))
    if history[0].deleted:
        return True
    if in_use or [version.author for version in history] != [author]:
        return False
    delete_item(project, *item, author)
    return True


def _link_of(tx: Tx, run_id: str) -> dict[str, Any] | None:
    run = find_run(tx, run_id)
    remembered = sa.exists().where(golden_wordings.c.run_id == run.id)
    rows = tx.rows(
        sa.select(golden_sets.c.name, golden_items.c.external_id, remembered)
        .select_from(golden_items.join(golden_sets))
        .where(golden_items.c.id == run.linked_item_id)
    )
    return {"item": list(rows[0][:2]), "remembered": bool(rows[0][2])} if rows else None


def _record(
    tx: Tx, run_id: str, reviewer: str, before: dict[str, Any] | None, made: ItemName | None = None
) -> None:
    held = sa.select(Draw).where(
        draws.c.run_id == find_run(tx, run_id).id,
        draws.c.reviewer == reviewer,
        draws.c.state == DrawState.LEASED.value,
    )
    draw = tx.value(held.order_by(draws.c.id.desc()).limit(1))
    # A form that was sent twice changes nothing the second time, and leaves nothing to undo.
    if draw and _link_of(tx, run_id) != before:
        draw.link_changes = [*(draw.link_changes or ()), {"before": before, "made": made}]
