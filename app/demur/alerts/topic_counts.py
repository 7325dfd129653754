"""Counting the people who ask about each topic."""

from collections import Counter

import sqlalchemy as sa

from demur.queries.conditions import run_conditions
from demur.queries.topics import HAS_TOPIC, REFUSED
from demur.rules.filters import RunFilters
from demur.storage.store import Tx
from demur.storage.tables import runs


def askers_by_topic(tx: Tx, filters: RunFilters) -> Counter[int]:
    """A user counts once, however often they ask. A run with no user counts as one."""
    askers = (
        sa.func.count(runs.c.user_id.distinct()) + sa.func.count() - sa.func.count(runs.c.user_id)
    )
    query = sa.select(runs.c.topic_id, askers).where(
        *run_conditions(tx, filters), HAS_TOPIC, REFUSED
    )
    return Counter(dict(tx.rows(query.group_by(runs.c.topic_id))))
