"""The refusals that a reviewer's link to a golden item took out of the pool, and when.

The draws made before then already stand for them. Counted again, a frequent question would weigh
twice as much once it had been linked.
"""

from datetime import datetime

import sqlalchemy as sa

from demur.rules.vocabulary import REFUSALS, Match
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import runs

_LINKED = runs.alias("linked")
_IS_LINKED = sa.and_(
    _LINKED.c.project_id == sa.bindparam("project"),
    _LINKED.c.linked_item_id.is_not(None),
    _LINKED.c.linked_at.is_not(None),
)
_QUESTIONS = (
    sa.select(*_LINKED.c["question_key", "linked_item_id"])
    .add_columns(sa.func.min(_LINKED.c.linked_at).label("linked_at"))
    .where(_IS_LINKED)
    .group_by(*_LINKED.c["question_key", "linked_item_id"])
    .subquery()
)
_OWN_LINKS = sa.select(_LINKED.c.id, _LINKED.c.linked_at).where(
    _IS_LINKED, _LINKED.c.reported_outcome.in_(map(str, REFUSALS))
)
_SAME_QUESTIONS = sa.select(runs.c.id, _QUESTIONS.c.linked_at).where(
    runs.c.project_id == sa.bindparam("project"),
    runs.c.question_key == _QUESTIONS.c.question_key,
    runs.c.golden_item_id == _QUESTIONS.c.linked_item_id,
    runs.c.golden_match == Match.BY_QUESTION.value,
    runs.c.received_at < _QUESTIONS.c.linked_at,
    runs.c.reported_outcome.in_(map(str, REFUSALS)),
)


@cached_per_transaction
def read_link_times(tx: Tx) -> dict[int, datetime]:
    """By run key: the linked refusals, and the earlier ones that their wordings now grade."""
    if not (own := dict(tx.rows(_OWN_LINKS, project=tx.project.id))):
        return {}
    return dict(tx.rows(_SAME_QUESTIONS, project=tx.project.id)) | own
