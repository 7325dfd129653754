"""Labels are appended, and taken back by appending a retraction."""

import uuid
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, BeforeValidator, Field, field_validator

from demur import grading
from demur.errors import ConflictError, InvalidInputError, NotFoundError
from demur.rules.fields import Identifier, as_word, one_of
from demur.rules.instants import now
from demur.rules.vocabulary import UNSURE, ReasonCode, Selection, Verdict
from demur.runs.reading import find_run, read_labels
from demur.runs.views import LabelView
from demur.storage.store import Tx
from demur.storage.tables import Draw, DrawState, Label, Retraction, draws, labels


class NewLabel(BaseModel):
    verdict: Annotated[str, one_of(*Verdict, UNSURE)]
    id: Identifier | None = Field(None, description="Makes a repeated post harmless.")
    reason_code: Annotated[ReasonCode, BeforeValidator(as_word)] | None = None
    note: str | None = Field(None, max_length=10_000)
    reviewer: Identifier | None = Field(None, description="Whose label it is, if not the caller's.")
    adjudication: bool = Field(False, description="Outranks the labels of all reviewers.")

    @field_validator("id", "reason_code", "note", "reviewer", mode="before")
    @classmethod
    def _blank_means_unset(cls, value: object) -> object:
        return None if isinstance(value, str) and not value.strip() else value


def add_label(tx: Tx, run_id: str, new: NewLabel, reviewer: str) -> LabelView:
    """A label from the reviewer who holds the run's lease counts as drawn at random."""
    if new.adjudication and new.verdict == UNSURE:
        raise InvalidInputError.because("an adjudication cannot be `unsure`", "verdict")
    run = find_run(tx, run_id)
    content = {**new.model_dump(exclude={"id"}), "run_id": run.id, "reviewer": reviewer}
    content["note"] = tx.project.redactor().value(new.note)
    if new.id and (earlier := _look_up(tx, new.id)):
        if earlier.model_dump(include=set(content)) != content:
            raise ConflictError(f"The id {new.id!r} already belongs to a different label.")
        return _view(tx, earlier)
    draw = _draw_behind(tx, run.id, reviewer)
    if draw and draw.state != DrawState.LABELLED:
        draw.state, draw.closed_at = DrawState.LABELLED, now()
    label = Label(
        **content,
        project_id=tx.project.id,
        external_id=new.id or uuid.uuid4().hex,
        selection=Selection.DRAWN if draw else Selection.PICKED,
        draw_id=draw.id if draw else None,
    )
    tx.session.add(label)
    grading.regrade(tx, [run.id])
    return _view(tx, label)


def find_label(tx: Tx, label_id: str) -> Label:
    if (label := _look_up(tx, label_id)) is None:
        raise NotFoundError(f"There is no label {label_id!r}.")
    return label


def retract(tx: Tx, label: Label, retracted_by: str) -> None:
    """Harmless if it is already retracted."""
    if tx.session.get(Retraction, label.id) is None:
        tx.session.add(Retraction(label_id=label.id, retracted_by=retracted_by))
        grading.regrade(tx, [label.run_id])


def _look_up(tx: Tx, label_id: str) -> Label | None:
    return tx.session.scalar(
        sa.select(Label).where(
            labels.c.project_id == tx.project.id, labels.c.external_id == label_id
        )
    )


def _draw_behind(tx: Tx, run_key: int, reviewer: str) -> Draw | None:
    """A change of mind, or a return to a skipped run, is still the result of the same draw."""
    return tx.session.scalar(
        sa.select(Draw)
        .where(draws.c.run_id == run_key, draws.c.reviewer == reviewer)
        .where(draws.c.state != DrawState.RELEASED.value)
        .order_by(draws.c.id.desc())
        .limit(1)
    )


def _view(tx: Tx, label: Label) -> LabelView:
    return read_labels(tx, labels.c.id == label.id)[0]
