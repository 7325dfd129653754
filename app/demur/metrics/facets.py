"""The values that each filter can take."""

import sqlalchemy as sa

from demur.rules.filters import NONE
from demur.rules.vocabulary import DIMENSION_COLUMNS, Rating
from demur.storage.dialect import distinct_values
from demur.storage.store import Tx
from demur.storage.tables import feedback, golden_sets, runs, subtotals

_MOST_VALUES = 200
_IN_USE_EACH_DAY = (
    sa.select(*map(distinct_values, subtotals.c[*DIMENSION_COLUMNS]))
    .where(subtotals.c.project_id == sa.bindparam("project"), subtotals.c.hours == 24)
    .group_by(subtotals.c.started_at)
    .order_by(subtotals.c.started_at.desc())
)
_SETS = (
    sa.select(golden_sets.c.name)
    .where(golden_sets.c.project_id == sa.bindparam("project"), ~golden_sets.c.deleted)
    .order_by(golden_sets.c.id.desc())
)
_ANY_FEEDBACK = (
    sa.select(feedback.c.run_id)
    .where(
        sa.select(runs.c.project_id).where(runs.c.id == feedback.c.run_id).scalar_subquery()
        == sa.bindparam("project")
    )
    .limit(1)
)


def read_facets(tx: Tx) -> dict[str, list[str]]:
    """For each facet, its values, the most recently used first."""
    days = tx.rows(_IN_USE_EACH_DAY, project=tx.project.id)
    values = {
        name: [value for day in days for value in sorted(day[n])]
        for n, name in enumerate(DIMENSION_COLUMNS)
    }
    values["golden_set"] = tx.values(_SETS, project=tx.project.id)
    values["feedback"] = [*Rating, NONE] if tx.value(_ANY_FEEDBACK, project=tx.project.id) else []
    return {
        name: list(dict.fromkeys(filter(None, its)))[:_MOST_VALUES] for name, its in values.items()
    }
