"""The values that each filter can take."""

import sqlalchemy as sa

from demur.storage.store import Tx
from demur.storage.tables import rollups

_FACETS = ("agent", "model", "prompt_version", "environment", "eval_id", "golden_set")
_MOST_VALUES = 200


def read_facets(tx: Tx) -> dict[str, list[str]]:
    """For each facet, its values, the most recently used first."""
    last_used = sa.func.max(rollups.c.started_at)
    rows = tx.rows(
        sa.select(*rollups.c[*_FACETS])
        .where(rollups.c.project_id == tx.project.id, rollups.c.hours == 24)
        .group_by(*rollups.c[*_FACETS])
        .order_by(last_used.desc(), *rollups.c[*_FACETS])
    )
    return {
        name: list(dict.fromkeys(filter(None, (row[n] for row in rows))))[:_MOST_VALUES]
        for n, name in enumerate(_FACETS)
    }
