"""Keeping the hourly and daily counts in step with the runs, in the same transaction."""

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from demur.storage.store import Tx
from demur.storage.tables import rollups

RunRow = Mapping[str, Any]

_KEY = [column.name for column in rollups.primary_key]
_facets = itemgetter(*_KEY[_KEY.index("started_at") + 1 :])
# As text, which both databases read alike: SQLAlchemy would compile its own upsert on every use.
_ADD = sa.text(
    f"INSERT INTO rollup ({', '.join(_KEY)}, runs) VALUES (:{', :'.join(_KEY)}, :runs) "
    f"ON CONFLICT ({', '.join(_KEY)}) DO UPDATE SET runs = rollup.runs + excluded.runs"
).bindparams(*(sa.bindparam(column.name, type_=column.type) for column in rollups.c))
_DROP_EMPTY = sa.delete(rollups).where(
    *(rollups.c[name] == sa.bindparam(f"its_{name}") for name in _KEY[:3]), rollups.c.runs == 0
)


def recount(tx: Tx, *, removed: Iterable[RunRow] = (), added: Iterable[RunRow] = ()) -> None:
    changes = Counter(_keys(added))
    changes.subtract(_keys(removed))
    rows = [
        dict(zip(_KEY, (tx.project.id, *key), strict=True), runs=change)
        for key, change in changes.items()
        if change
    ]
    tx.execute_many(_ADD, rows)
    lowered = [{f"its_{name}": row[name] for name in _KEY[:3]} for row in rows if row["runs"] < 0]
    tx.execute_many(_DROP_EMPTY, lowered)


def _keys(run_rows: Iterable[RunRow]) -> Iterable[tuple[Any, ...]]:
    for run in run_rows:
        if not run["superseded"]:
            hour = run["started_at"].replace(minute=0, second=0, microsecond=0)
            yield (1, hour, *_facets(run))
            yield (24, hour.replace(hour=0), *_facets(run))
