"""The latest runs that pass the filters, without a walk through all that came after them."""

from typing import Any

import sqlalchemy as sa

from demur.rules.filters import RunFilters
from demur.storage.selection import run_conditions, time_extent
from demur.storage.store import Tx
from demur.storage.tables import runs


def newest_runs(tx: Tx, filters: RunFilters, limit: int, *columns: str) -> list[Any]:
    if (extent := time_extent(tx, filters)) is None:
        return []
    query = sa.select(*runs.c[columns]).where(
        runs.c.started_at.between(*extent), *run_conditions(tx, filters)
    )
    return tx.rows(query.order_by(runs.c.started_at.desc(), runs.c.id.desc()).limit(limit))
