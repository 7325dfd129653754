"""Keeping the hourly and daily counts in step with the runs, in the same transaction."""

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from demur.storage.dialect import upsert
from demur.storage.store import Tx
from demur.storage.tables import rollups

RunRow = Mapping[str, Any]

_KEY = [column.name for column in rollups.primary_key]
_facets = itemgetter(*_KEY[_KEY.index("started_at") + 1 :])


def recount(tx: Tx, *, removed: Iterable[RunRow] = (), added: Iterable[RunRow] = ()) -> None:
    changes = Counter(_keys(added))
    changes.subtract(_keys(removed))
    rows = [
        dict(zip(_KEY, (tx.project.id, *key), strict=True), runs=change)
        for key, change in changes.items()
        if change
    ]
    insert = upsert(tx.session, rollups)
    total = rollups.c.runs + insert.excluded.runs
    tx.execute_many(insert.on_conflict_do_update(index_elements=_KEY, set_={"runs": total}), rows)
    _drop_empty(tx, [row for row in rows if row["runs"] < 0])


def _keys(run_rows: Iterable[RunRow]) -> Iterable[tuple[Any, ...]]:
    for run in run_rows:
        if not run["superseded"]:
            hour = run["started_at"].replace(minute=0, second=0, microsecond=0)
            yield (1, hour, *_facets(run))
            yield (24, hour.replace(hour=0), *_facets(run))


def _drop_empty(tx: Tx, lowered: list[dict[str, Any]]) -> None:
    periods = {(row["hours"], row["started_at"]) for row in lowered}
    statement = sa.delete(rollups).where(
        rollups.c.project_id == tx.project.id,
        rollups.c.hours == sa.bindparam("length"),
        rollups.c.started_at == sa.bindparam("start"),
        rollups.c.runs == 0,
    )
    tx.execute_many(statement, [{"length": hours, "start": start} for hours, start in periods])
