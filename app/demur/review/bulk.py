"""Finding near-identical refusals, and labelling them together."""

import uuid
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from demur import grading
from demur.errors import NotFoundError
from demur.queries.conditions import run_conditions
from demur.review import pools
from demur.review.labels import LabelFields, check_may_retract, maybe_ask_for_second_review
from demur.review.pools import MEMBERS
from demur.review.similarity import Fingerprint, group_alike
from demur.rules.fields import Identifier
from demur.rules.filters import RunFilters
from demur.rules.roles import Caller
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import Selection
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Label, Pool, Retraction, labels, retractions, runs

MOST_GROUPED = 1000
_BODIES_AT_ONCE = 100


class BulkLabel(LabelFields):
    run_ids: Annotated[list[Identifier], Field(min_length=1, max_length=MOST_GROUPED)]


@dataclass(frozen=True)
class Member:
    id: str
    input: str | None


@dataclass(frozen=True)
class Group:
    runs: list[Member]


@dataclass(frozen=True)
class Batch:
    id: str
    labelled: int


def find_groups(tx: Tx, reviewer: str, filters: RunFilters) -> list[Group]:
    """Among the newest unjudged refusals that no other reviewer has leased."""
    waiting = tx.rows(
        sa.select(runs.c.id, runs.c.external_id)
        .where(*run_conditions(tx, filters), MEMBERS[Pool.UNJUDGED])
        .where(~pools.held_by_another(reviewer))
        .order_by(runs.c.started_at.desc(), runs.c.id.desc())
        .limit(MOST_GROUPED)
    )
    members = []
    for at in range(0, len(waiting), _BODIES_AT_ONCE):
        names = dict(waiting[at : at + _BODIES_AT_ONCE])
        bodies = load_bodies(tx, names)
        members += [_member(name, bodies[key].transcript) for key, name in names.items()]
    return [Group(group) for group in group_alike(members)]


def _member(run_id: str, run: Transcript) -> tuple[Member, Fingerprint]:
    return Member(run_id, run.input and run.input[:300]), Fingerprint.of(run)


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
    grading.regrade(tx, keys.values())
    return Batch(batch, len(keys))


def undo_batch(tx: Tx, batch: str, caller: Caller) -> None:
    in_batch = sa.select(Label).where(labels.c.project_id == tx.project.id, labels.c.batch == batch)
    if (first := tx.value(in_batch.limit(1))) is None:
        raise NotFoundError(f"There is no batch of labels {batch!r}.")
    check_may_retract(tx, first, caller)
    standing = tx.values(in_batch.outerjoin(retractions).where(retractions.c.label_id.is_(None)))
    tx.session.add_all(Retraction(label_id=each.id, retracted_by=caller.name) for each in standing)
    grading.regrade(tx, [label.run_id for label in standing])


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
