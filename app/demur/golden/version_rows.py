"""The rows that an edit to golden items writes. Working them out needs no lock."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.golden.wordings import index_wordings, wording_columns
from demur.rules.golden_item import Item, Timeline, period_ends
from demur.rules.instants import now
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.planner import refresh_statistics
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions

_MANY_ITEMS = 500
_START = sa.bindparam("date", type_=golden_versions.c.effective_from.type)
_UPDATE_PERIOD = sa.update(golden_versions).where(
    in_list_parameter(golden_versions.c.item_id, "items"),
    # Given IS NOT DISTINCT FROM, Postgres expects one row, and compares every item with each.
    (golden_versions.c.effective_from == _START)
    | (golden_versions.c.effective_from.is_(None) & _START.is_(None)),
    golden_versions.c.active,
)

_Date = datetime | None


@dataclass(frozen=True)
class VersionRows:
    """Items are named by their ids, since a new one has no key yet."""

    items: list[str]
    # The items whose period with that start is replaced or removed.
    retired: dict[_Date, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The items whose period with that start stays, by its start and its new end.
    kept: dict[tuple[_Date, _Date], list[str]] = field(default_factory=lambda: defaultdict(list))
    added: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


def version_rows(before: Mapping[str, Timeline], after: Mapping[str, Timeline]) -> VersionRows:
    """An empty timeline deletes its item."""
    rows = VersionRows(list(after))
    for name, timeline in after.items():
        old, ends = before.get(name, {}), period_ends(timeline)
        same = {date for date, item in old.items() if timeline.get(date) == item}
        for date in old:
            (rows.kept[date, ends[date]] if date in same else rows.retired[date]).append(name)
        new = [_version(item, ends[date]) for date, item in timeline.items() if date not in same]
        # An edit that only takes periods away leaves a record of each, and of who did it.
        added = new or [
            _version(old[date], end) | {"active": False, "deleted": True}
            for date, end in period_ends(old).items()
            if date not in timeline
        ]
        rows.added.extend((name, version) for version in added)
    return rows


def write_rows(tx: Tx, set_id: int, rows: VersionRows, author: str) -> None:
    """Also queues the re-grading."""
    keys, edit = _ensure_items(tx, set_id, rows.items), {"author": author, "created_at": now()}
    retired = [
        {"items": [keys[name] for name in names], "date": date, "active": False}
        for date, names in rows.retired.items()
    ]
    kept = [
        {"items": [keys[name] for name in names], "date": date, "effective_to": end}
        for (date, end), names in rows.kept.items()
    ]
    added = [{**version, **edit, "item_id": keys[name]} for name, version in rows.added]
    tx.execute_many(_UPDATE_PERIOD, retired)
    tx.execute_many(_UPDATE_PERIOD, kept)
    tx.execute_many(sa.insert(golden_versions), added)
    index_wordings(tx, {version["item_id"] for version in added if version["wordings"]})
    if len(added) >= _MANY_ITEMS:
        refresh_statistics(tx.session.connection(), golden_sets, golden_items, golden_versions)
    grading.regrade_later(tx, keys.values())


def item_keys(tx: Tx, set_id: int, names: Collection[str]) -> dict[str, int]:
    query = sa.select(golden_items.c.external_id, golden_items.c.id).where(
        golden_items.c.set_id == set_id, in_list(tx.session, golden_items.c.external_id, names)
    )
    return dict(tx.rows(query))


def _ensure_items(tx: Tx, set_id: int, names: Collection[str]) -> dict[str, int]:
    present = item_keys(tx, set_id, names)
    missing = [name for name in names if name not in present]
    if not missing:
        return present
    tx.execute_many(
        sa.insert(golden_items), [{"set_id": set_id, "external_id": n} for n in missing]
    )
    return present | item_keys(tx, set_id, missing)


def _version(item: Item, end: _Date) -> dict[str, Any]:
    fields = {name: getattr(item, name) for name in Item.model_fields}
    del fields["id"]
    return fields | {
        "extra": fields.pop("metadata"),
        **wording_columns(item.question),
        "effective_to": end,
        "active": True,
        "deleted": False,
    }
