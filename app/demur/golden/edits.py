"""Adding, changing and deleting golden items. Nothing is overwritten: each edit is a version."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import sqlalchemy as sa

from demur import grading
from demur.errors import ConflictError, UnknownProjectError
from demur.golden.items import find_item, item_fields, versions
from demur.golden.sets import IS_CURRENT, ensure_set, find_set, look_up_set
from demur.golden.version_rows import VersionRows, item_keys, version_rows, write_rows
from demur.golden.wordings import remembered_wordings
from demur.rules.golden_item import Item, Timeline, distinct_wordings, in_order, revise, version_at
from demur.rules.text import question_key
from demur.storage.dialect import in_list
from demur.storage.jobs import Progress
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, golden_wordings

# Planning outside the write lock reads the whole set twice, which fewer items do not repay.
_MANY_ITEMS = 500

Planned = TypeVar("Planned")


@dataclass(frozen=True)
class ImportSummary:
    created: int
    updated: int
    unchanged: int
    ids: list[str]


@dataclass(frozen=True)
class Plan:
    before: dict[str, Timeline]
    changed: dict[str, Timeline]
    summary: ImportSummary

    @property
    def flattened(self) -> list[str]:
        """The items whose dated periods an undated row would replace."""
        return [n for n, new in self.changed.items() if self.before.get(n, {}).keys() - new.keys()]


def import_items(
    project: ProjectStore,
    set_name: str,
    items: Sequence[Item],
    author: str,
    on_progress: Progress | None = None,
) -> ImportSummary:
    """Store all the items or none, then wait until the runs that they touch are re-graded."""

    def plan(tx: Tx) -> tuple[ImportSummary, VersionRows]:
        found = plan_import(tx, set_name, items)
        return found.summary, version_rows(found.before, found.changed)

    if len(items) < _MANY_ITEMS:
        with project.write(create=True) as tx:
            summary = save_items(tx, set_name, items, author)
    else:
        with _planned_write(project, set_name, plan, create=True) as (tx, (summary, rows)):
            write_rows(tx, ensure_set(tx, set_name).id, rows, author)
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
    check_new(set_name, summary)
    return summary


def check_new(set_name: str, summary: ImportSummary) -> None:
    if summary.updated:
        raise ConflictError(
            f"{set_name!r} already has this item, as {summary.ids[0]!r}, and says something else "
            "about it. Edit that item instead."
        )


def plan_import(tx: Tx, set_name: str, items: Sequence[Item]) -> Plan:
    existing = look_up_set(tx, set_name)
    return _plan(tx, existing.id if existing else 0, items)


def preview_import(tx: Tx, set_name: str, items: Sequence[Item]) -> ImportSummary:
    return plan_import(tx, set_name, items).summary


def save_items(tx: Tx, set_name: str, items: Sequence[Item], author: str) -> ImportSummary:
    set_id = ensure_set(tx, set_name).id
    plan = _plan(tx, set_id, items)
    write_timelines(tx, set_id, plan.before, plan.changed, author)
    return plan.summary


def write_timelines(
    tx: Tx, set_id: int, before: Mapping[str, Timeline], after: Mapping[str, Timeline], author: str
) -> None:
    """Store what differs, and queue the re-grading. An empty timeline deletes its item."""
    write_rows(tx, set_id, version_rows(before, after), author)


def delete_item(project: ProjectStore, set_name: str, item_id: str, author: str) -> None:
    with project.write() as tx:
        find_item(tx, set_name, item_id)
        set_id = find_set(tx, set_name).id
        write_rows(tx, set_id, _deletion(tx, set_id, golden_items.c.external_id == item_id), author)
    grading.catch_up(project)


def delete_set(project: ProjectStore, set_name: str, author: str) -> None:
    def plan(tx: Tx) -> VersionRows:
        return _deletion(tx, find_set(tx, set_name).id, sa.true())

    with _planned_write(project, set_name, plan) as (tx, rows):
        golden_set = find_set(tx, set_name)
        golden_set.deleted = True
        write_rows(tx, golden_set.id, rows, author)
    grading.catch_up(project)


def _deletion(tx: Tx, set_id: int, which: sa.ColumnElement[bool]) -> VersionRows:
    before = read_timelines(tx, set_id, which)
    return version_rows(before, {name: {} for name in before})


@contextmanager
def _planned_write(
    project: ProjectStore, set_name: str, plan: Callable[[Tx], Planned], *, create: bool = False
) -> Iterator[tuple[Tx, Planned]]:
    """Plan before taking the write lock, and again under it if the set has changed meanwhile."""
    state = None
    with suppress(UnknownProjectError), project.read() as tx:
        state, planned = _state_of(tx, set_name), plan(tx)
    with project.write(create=create) as tx:
        yield tx, planned if state == _state_of(tx, set_name) else plan(tx)


def _state_of(tx: Tx, set_name: str) -> list[Any]:
    """Every edit adds or erases a version or a wording, and so changes this."""
    in_set = (golden_sets.c.project_id == tx.project.id, golden_sets.c.name == set_name)
    return [
        tx.rows(
            sa.select(sa.func.count(), sa.func.max(rising))
            .select_from(rising.table.join(golden_items).join(golden_sets))
            .where(*in_set)
        )
        for rising in (golden_versions.c.created_at, golden_wordings.c.id)
    ]


def read_timelines(tx: Tx, set_id: int, which: sa.ColumnElement[bool]) -> dict[str, Timeline]:
    found: dict[str, Timeline] = defaultdict(dict)
    for item in _active(tx, set_id, which):
        found[str(item.id)][item.effective_from] = item
    return {name: in_order(timeline) for name, timeline in found.items()}


def _plan(tx: Tx, set_id: int, items: Sequence[Item]) -> Plan:
    names = _item_ids(tx, set_id, items)
    before = read_timelines(tx, set_id, in_list(tx.session, golden_items.c.external_id, names))
    keys = item_keys(tx, set_id, before)
    remembered = remembered_wordings(tx, keys.values())
    edits = defaultdict(list)
    for name, item in zip(names, items, strict=True):
        written = _written_wordings(item, before.get(name, {}), remembered[keys.get(name, 0)])
        fields: dict[str, Any] = _fields(item) | {"id": name, "wordings": written}
        edits[name].append(Item.model_construct(**fields))
    after = {name: revise(before.get(name, {}), edits[name]) for name in edits}
    changed = {name: timeline for name, timeline in after.items() if timeline != before.get(name)}
    created = len(changed.keys() - before.keys())
    summary = ImportSummary(created, len(changed) - created, len(edits) - len(changed), names)
    return Plan(before, changed, summary)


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


def _fields(item: Item) -> dict[str, Any]:
    return {name: getattr(item, name) for name in Item.model_fields}
