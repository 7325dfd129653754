"""Adding, changing and deleting golden items. Nothing is overwritten: each edit is a version."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import ConflictError
from demur.golden.items import find_item, item_fields, item_key, versions
from demur.golden.sets import IS_CURRENT, ensure_set, find_set, look_up_set
from demur.golden.wordings import index_wordings, remembered_wordings, wording_columns
from demur.rules.golden_item import Item, Timeline, distinct_wordings, revise, version_at
from demur.rules.instants import now
from demur.rules.text import question_key
from demur.storage.dialect import in_list
from demur.storage.jobs import Progress
from demur.storage.planner import refresh_statistics
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions

_MANY_ITEMS = 500


@dataclass(frozen=True)
class ImportSummary:
    created: int
    updated: int
    unchanged: int
    ids: list[str]


@dataclass(frozen=True)
class _Plan:
    before: dict[str, Timeline]
    changed: dict[str, Timeline]
    summary: ImportSummary


def import_items(
    project: ProjectStore,
    set_name: str,
    items: Sequence[Item],
    author: str,
    on_progress: Progress | None = None,
) -> ImportSummary:
    """Store all the items or none, then wait until the runs that they touch are re-graded."""
    with project.write(create=True) as tx:
        summary = save_items(tx, set_name, items, author)
    grading.catch_up(project, on_progress)
    return summary


def add_item(project: ProjectStore, set_name: str, item: Item, author: str) -> str:
    with project.write() as tx:
        item_id = save_new_item(tx, set_name, item, author).ids[0]
    grading.catch_up(project)
    return item_id


def save_new_item(tx: Tx, set_name: str, item: Item, author: str) -> ImportSummary:
    """Add an item, and raise a conflict if that would change an existing one."""
    summary = save_items(tx, set_name, [item], author)
    if summary.updated:
        raise ConflictError(
            f"{set_name!r} already has this item, as {summary.ids[0]!r}, and says something else "
            "about it. Edit that item instead."
        )
    return summary


def preview_import(tx: Tx, set_name: str, items: Sequence[Item]) -> ImportSummary:
    existing = look_up_set(tx, set_name)
    return _plan(tx, existing.id if existing else 0, items).summary


def save_items(tx: Tx, set_name: str, items: Sequence[Item], author: str) -> ImportSummary:
    set_id = ensure_set(tx, set_name).id
    plan = _plan(tx, set_id, items)
    keys = _ensure_items(tx, set_id, plan.changed)
    retired, kept, added = [], [], []
    for name, timeline in plan.changed.items():
        before = plan.before.get(name, {})
        ends = dict(zip(timeline, [*list(timeline)[1:], None], strict=True))
        for date, old in before.items():
            place = {"item": keys[name], "date": date}
            if timeline.get(date) == old:
                kept.append(place | {"effective_to": ends[date]})
            else:
                retired.append(place | {"active": False})
        added += [
            _version(item, author) | {"item_id": keys[name], "effective_to": ends[date]}
            for date, item in timeline.items()
            if before.get(date) != item
        ]
    update = sa.update(golden_versions).where(
        golden_versions.c.item_id == sa.bindparam("item"),
        golden_versions.c.effective_from.is_not_distinct_from(sa.bindparam("date")),
        golden_versions.c.active,
    )
    tx.execute_many(update, retired)
    tx.execute_many(update, kept)
    tx.execute_many(sa.insert(golden_versions), added)
    index_wordings(tx, {version["item_id"] for version in added if version["wordings"]})
    if len(added) >= _MANY_ITEMS:
        refresh_statistics(tx.session.connection(), golden_sets, golden_items, golden_versions)
    grading.regrade_later(tx, keys.values())
    return plan.summary


def delete_item(project: ProjectStore, set_name: str, item_id: str, author: str) -> None:
    with project.write() as tx:
        find_item(tx, set_name, item_id)
        _mark_deleted(tx, golden_items.c.id == item_key(tx, set_name, item_id), author)
    grading.catch_up(project)


def delete_set(project: ProjectStore, set_name: str, author: str) -> None:
    with project.write() as tx:
        golden_set = find_set(tx, set_name)
        golden_set.deleted = True
        _mark_deleted(tx, golden_items.c.set_id == golden_set.id, author)
    grading.catch_up(project)


def _mark_deleted(tx: Tx, which: sa.ColumnElement[bool], author: str) -> None:
    """End the items' timelines with a version that records who deleted them, and when."""
    rows = tx.rows(versions(tx).where(which, IS_CURRENT))
    keys = [row.item_id for row in rows]
    chosen = in_list(tx.session, golden_versions.c.item_id, keys)
    tx.session.execute(sa.update(golden_versions).where(chosen).values(active=False))
    tombstones = [
        _version(Item.model_construct(**item_fields(row)), author)
        | {"item_id": row.item_id, "active": False, "deleted": True}
        for row in rows
    ]
    tx.execute_many(sa.insert(golden_versions), tombstones)
    grading.regrade_later(tx, keys)


def _plan(tx: Tx, set_id: int, items: Sequence[Item]) -> _Plan:
    names = _item_ids(tx, set_id, items)
    before: dict[str, Timeline] = defaultdict(dict)
    for item in _active(tx, set_id, in_list(tx.session, golden_items.c.external_id, names)):
        before[str(item.id)][item.effective_from] = item
    keys = _item_keys(tx, set_id, before)
    remembered = remembered_wordings(tx, keys.values())
    edits = defaultdict(list)
    for name, item in zip(names, items, strict=True):
        written = _written_wordings(item, before.get(name, {}), remembered[keys.get(name, 0)])
        edits[name].append(
            Item.model_construct(**_fields(item) | {"id": name, "wordings": written})
        )
    after = {name: revise(before.get(name, {}), edits[name]) for name in edits}
    changed = {name: timeline for name, timeline in after.items() if timeline != before.get(name)}
    created = len(changed.keys() - before.keys())
    summary = ImportSummary(created, len(changed) - created, len(edits) - len(changed), names)
    return _Plan(before, changed, summary)


def _written_wordings(item: Item, timeline: Timeline, remembered: Sequence[str]) -> list[str]:
    """An edit that is silent on wordings keeps them. An export's remembered ones stay apart."""
    old = version_at(timeline, item.effective_from)
    had = old.wordings if old else []
    wordings = item.wordings if "wordings" in item.model_fields_set else had
    return distinct_wordings(wordings, [item.question, *distinct_wordings(remembered, had)])


def _item_ids(tx: Tx, set_id: int, items: Sequence[Item]) -> list[str]:
    """An item with no id takes that of the item with the same question and context, or a new id."""
    asked = {question_key(item.question) for item in items if item.id is None}
    if not asked:
        return [str(item.id) for item in items]
    known = [
        *_active(tx, set_id, in_list(tx.session, golden_versions.c.question_key, asked)),
        *items,
    ]
    by_content = {item.content_key: item.id for item in reversed(known) if item.id}
    in_use = versions(tx).where(golden_items.c.set_id == set_id, IS_CURRENT)
    taken = set(tx.values(in_use.with_only_columns(golden_items.c.external_id)))
    taken.update(item.id for item in items)
    return [item.id or by_content.get(item.content_key) or _new_id(item, taken) for item in items]


def _new_id(item: Item, taken: Collection[str]) -> str:
    """Derived from the content, so that the same file gives the same ids in any database."""
    digest = hashlib.blake2b("\0".join(item.content_key).encode(), digest_size=6).hexdigest()
    names = (f"q-{digest}-{n}" if n > 1 else f"q-{digest}" for n in count(1))
    return next(name for name in names if name not in taken)


def _active(tx: Tx, set_id: int, which: sa.ColumnElement[bool]) -> list[Item]:
    query = versions(tx).where(golden_items.c.set_id == set_id, golden_versions.c.active, which)
    rows = tx.rows(query.order_by(golden_items.c.id))
    return [Item.model_construct(**item_fields(row)) for row in rows]


def _item_keys(tx: Tx, set_id: int, names: Collection[str]) -> dict[str, int]:
    query = sa.select(golden_items.c.external_id, golden_items.c.id).where(
        golden_items.c.set_id == set_id, in_list(tx.session, golden_items.c.external_id, names)
    )
    return dict(tx.rows(query))


def _ensure_items(tx: Tx, set_id: int, names: Collection[str]) -> dict[str, int]:
    present = _item_keys(tx, set_id, names)
    missing = [{"set_id": set_id, "external_id": name} for name in names if name not in present]
    tx.execute_many(sa.insert(golden_items), missing)
    return _item_keys(tx, set_id, names)


def _fields(item: Item) -> dict[str, Any]:
    return {name: getattr(item, name) for name in Item.model_fields}


def _version(item: Item, author: str) -> dict[str, Any]:
    fields = _fields(item)
    del fields["id"]
    return fields | {
        "extra": fields.pop("metadata"),
        **wording_columns(item.question),
        "active": True,
        "deleted": False,
        "author": author,
        "created_at": now(),
    }
