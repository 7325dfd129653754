"""Undo on the Review screen: taking back a label, a skip or a change of link."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.errors import ConflictError
from demur.review import link_changes
from demur.review.labels import retract
from demur.rules.instants import to_microseconds
from demur.runs.lookup import read_labels
from demur.runs.views import LabelView
from demur.storage.store import Tx
from demur.storage.tables import Draw, DrawState, Label, labels, runs


@dataclass(frozen=True)
class Undone:
    run_id: str
    what: str
    # A golden item that the step made. The caller removes it, after the commit.
    made: link_changes.ItemName | None = None
    label: LabelView | None = None


def step_of(draw: Draw) -> str:
    """Names the last thing done to a draw, so that an undo sent twice takes back only that."""
    done = to_microseconds(draw.closed_at) if draw.closed_at else len(draw.link_changes or ())
    return f"{draw.id}-{done}"


def undo(tx: Tx, reviewer: str, step: str) -> Undone:
    """Take back that step, and lease its run to the reviewer again."""
    key = step.partition("-")[0]
    draw = tx.session.get(Draw, int(key)) if key.isdecimal() and len(key) < 18 else None
    if draw is None or (draw.project_id, draw.reviewer) != (tx.project.id, reviewer):
        raise ConflictError("Nothing was undone: that run has been deleted.")
    if step != step_of(draw) or not (draw.closed_at or draw.link_changes):
        raise ConflictError("Nothing more was undone: that step was already undone, or changed.")
    run_id = tx.value(sa.select(runs.c.external_id).where(runs.c.id == draw.run_id))
    if draw.state == DrawState.LEASED:
        return Undone(run_id, *link_changes.take_back(tx, draw, run_id))
    was_skipped, its_labels = draw.state == DrawState.SKIPPED, labels.c.draw_id == draw.id
    for label in tx.values(sa.select(Label).where(its_labels)):
        retract(tx, label, reviewer)
    draw.state, draw.closed_at = DrawState.LEASED, None
    given = read_labels(tx, its_labels)
    if was_skipped or not given:
        return Undone(run_id, "the skip")
    return Undone(run_id, "your label", label=given[-1])
