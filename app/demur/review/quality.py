"""How good the labels are, and who gave them."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from demur.queries.conditions import Condition, run_conditions
from demur.review.agreement import Agreement, measure_agreement
from demur.rules.fields import read_cursor
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import UNSURE
from demur.runs.lookup import read_labels, visible_to
from demur.runs.views import LabelView
from demur.storage.store import Tx
from demur.storage.tables import labels, retractions, runs


@dataclass(frozen=True)
class LabelPage:
    items: list[LabelView]
    total: int
    next: str | None


def read_agreement(tx: Tx, filters: RunFilters) -> Agreement:
    """Between each reviewer's latest labels. An adjudication is no independent opinion."""
    latest: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for run_key, reviewer, verdict in tx.rows(
        sa.select(labels.c.run_id, labels.c.reviewer, labels.c.verdict)
        .outerjoin(retractions)
        .where(*_on_runs(tx, filters), ~labels.c.adjudication, retractions.c.label_id.is_(None))
        .order_by(labels.c.id)
    ):
        latest[run_key][reviewer] = verdict
    return measure_agreement(
        {name: verdict for name, verdict in votes.items() if verdict != UNSURE}
        for votes in latest.values()
    )


def list_labels(
    tx: Tx,
    filters: RunFilters,
    viewer: str,
    *,
    limit: int,
    cursor: str | None = None,
    reviewer: str | None = None,
) -> LabelPage:
    """Newest first, including retracted labels."""
    query = sa.select(labels.c.id).where(*_on_runs(tx, filters), visible_to(viewer))
    if reviewer:
        query = query.where(labels.c.reviewer == reviewer)
    total = tx.value(query.with_only_columns(sa.func.count(labels.c.id)))
    if cursor:
        query = query.where(labels.c.id < read_cursor(cursor))
    keys = tx.values(query.order_by(labels.c.id.desc()).limit(limit + 1))
    following = str(keys[limit - 1]) if len(keys) > limit else None
    return LabelPage(read_labels(tx, labels.c.id.in_(keys[:limit]))[::-1], total, following)


def _on_runs(tx: Tx, filters: RunFilters) -> list[Condition]:
    passes = sa.exists().where(runs.c.id == labels.c.run_id, *run_conditions(tx, filters))
    return [labels.c.project_id == tx.project.id, passes]
