"""Labelling many runs together."""

import uuid
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from demur import grading
from demur.errors import NotFoundError
from demur.review.groups import MOST_GROUPED
from demur.review.labels import LabelFields, check_may_retract, maybe_ask_for_second_review
from demur.rules.fields import Identifier
from demur.rules.roles import Caller
from demur.rules.vocabulary import Selection
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Label, Retraction, labels, retractions, runs


class BulkLabel(LabelFields):
    run_ids: Annotated[list[Identifier], Field(min_length=1, max_length=MOST_GROUPED)]


@dataclass(frozen=True)
class Batch:
    id: str
    labelled: int


def label_in_bulk(tx: Tx, new: BulkLabel, reviewer: str) -> Batch:
    chosen = in_list(tx.session, runs.c.external_id, new.run_ids)
    query = sa.select(runs.c.external_id, runs.c.id).where(runs.c.project_id == tx.project.id)
    keys = dict(tx.rows(query.where(chosen)))
    if missing := [name for name in new.run_ids if name not in keys]:
        raise NotFoundError(f"There is no run {missing[0]!r}, so nothing was labelled.")
    for key in keys.values():
        maybe_ask_for_second_review(tx, key)
    batch, content = uuid.uuid4().hex, new.content(tx, reviewer)
    tx.session.add_all(
        Label(
            **content, external_id=f"{batch}-{n}", run_id=key, selection=Selection.BULK, batch=batch
        )
        for n, key in enumerate(keys.values())
    )
    grading.regrade_in_turns(tx, keys.values())
    return Batch(batch, len(keys))


def undo_batch(tx: Tx, batch: str, caller: Caller) -> None:
    in_batch = sa.select(Label).where(labels.c.project_id == tx.project.id, labels.c.batch == batch)
    if (first := tx.value(in_batch.limit(1))) is None:
        raise NotFoundError(f"There is no batch of labels {batch!r}.")
    check_may_retract(tx, first, caller)
    standing = tx.values(in_batch.outerjoin(retractions).where(retractions.c.label_id.is_(None)))
    tx.session.add_all(Retraction(label_id=each.id, retracted_by=caller.name) for each in standing)
    grading.regrade_in_turns(tx, [label.run_id for label in standing])


def last_batch(tx: Tx, reviewer: str) -> Batch | None:
    """The reviewer's latest batch that has not been undone."""
    rows = tx.rows(
        sa.select(labels.c.batch, sa.func.count())
        .outerjoin(retractions)
        .where(labels.c.project_id == tx.project.id, labels.c.reviewer == reviewer)
        .where(labels.c.batch.is_not(None), retractions.c.label_id.is_(None))
        .group_by(labels.c.batch)
        .order_by(sa.func.max(labels.c.id).desc())
        .limit(1)
    )
    return Batch(*rows[0]) if rows else None
