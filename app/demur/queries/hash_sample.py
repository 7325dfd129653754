"""An even sample of the runs, at a cost that does not grow with their number."""

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.storage.tables.runs import INDEXED_LOTS, LOT, LOTS

_LOT = LOT.replace("id", "run.id")


def in_sample(share: float) -> list[Condition]:
    """Always the same runs for the same share, so that a figure holds still between readings."""
    if share >= 1:
        return []
    highest = int(share * LOTS)
    conditions = [sa.literal_column(_LOT, sa.BigInteger) < highest]
    if highest <= INDEXED_LOTS:
        # Spelled as the partial index spells it, or the database would not use the index.
        conditions.append(sa.and_(sa.text(f"{_LOT} < {INDEXED_LOTS}")))
    return conditions
