"""Exporting labels, the retracted among them, oldest first."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from demur.exports.scope import stream_batches, with_earlier_attempts
from demur.formats.export_lines import Format, export_line, export_table
from demur.queries.conditions import Condition
from demur.rules.filters import RunFilters
from demur.runs.lookup import read_labels, visible_to
from demur.runs.views import DrawView, LabelView
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import labels, retractions, runs

LABEL_COLUMNS = (
    *(name for name in LabelView.model_fields if name != "draw"),
    *("retracted_by", "batch"),
    *(f"draw_{name}" for name in DrawView.model_fields),
)


def export_labels(project: ProjectStore, filters: RunFilters, format: Format) -> Iterator[str]:
    """Labels that await a second review are left out: the exporter may be that reviewer."""
    with project.read() as tx:
        chosen = with_earlier_attempts(tx, filters) & visible_to(viewer="")
        if format == Format.CSV:
            yield from export_table(LABEL_COLUMNS, map(_table_row, _labels(tx, chosen)))
        else:
            yield from label_lines(tx, chosen)


def label_lines(tx: Tx, chosen: Condition) -> Iterator[str]:
    for label in _labels(tx, chosen):
        yield export_line("label", label)


def _labels(tx: Tx, chosen: Condition) -> Iterator[dict[str, Any]]:
    query = (
        sa.select(labels.c.id, labels.c.batch, retractions.c.retracted_by)
        .join(runs, runs.c.id == labels.c.run_id)
        .outerjoin(retractions)
        .where(chosen)
        .order_by(labels.c.id)
    )
    for part in stream_batches(tx, query):
        views = read_labels(tx, in_list(tx.session, labels.c.id, [row.id for row in part]))
        for row, view in zip(part, views, strict=True):
            yield view.model_dump() | {"retracted_by": row.retracted_by, "batch": row.batch}


def _table_row(label: dict[str, Any]) -> dict[str, Any]:
    return label | {f"draw_{name}": value for name, value in (label["draw"] or {}).items()}
