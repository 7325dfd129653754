"""Labels are appended, and taken back by appending a retraction."""

import random
import uuid
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import BaseModel, BeforeValidator, Field, field_validator

from demur import grading
from demur.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from demur.rules.fields import Identifier, as_word, one_of
from demur.rules.instants import now
from demur.rules.roles import Action, Caller
from demur.rules.vocabulary import UNSURE, ReasonCode, Selection, Verdict
from demur.runs.lookup import find_run, read_labels
from demur.runs.views import LabelView
from demur.storage.store import Tx
from demur.storage.tables import (
    Draw,
    DrawState,
    Label,
    Retraction,
    SecondReview,
    draws,
    labels,
    second_reviews,
)


class LabelFields(BaseModel):
    verdict: Annotated[str, one_of(*Verdict, UNSURE)]
    reason_code: Annotated[ReasonCode, BeforeValidator(as_word)] | None = None
    note: str | None = Field(None, max_length=10_000)
    reviewer: Identifier | None = Field(None, description="For solo mode and an admin's key.")

    @field_validator("id", "reason_code", "note", "reviewer", mode="before", check_fields=False)
    @classmethod
    def _blank_means_unset(cls, value: object) -> object:
        return None if isinstance(value, str) and not value.strip() else value

    def content(self, tx: Tx, reviewer: str) -> dict[str, Any]:
        return {
            "project_id": tx.project.id,
            "reviewer": reviewer,
            "verdict": self.verdict,
            "reason_code": self.reason_code,
            "note": tx.project.redactor().value(self.note),
        }


class NewLabel(LabelFields):
    id: Identifier | None = Field(None, description="Makes a repeated post harmless.")
    adjudication: bool = Field(False, description="Outranks all reviewers. For admins only.")


def add_label(tx: Tx, run_id: str, new: NewLabel, caller: Caller) -> LabelView:
    """A label from the reviewer who holds the run's lease counts as drawn at random."""
    if new.adjudication and not caller.may(Action.ADMINISTER, tx.project.name):
        raise ForbiddenError("Only an admin may adjudicate.")
    if new.adjudication and new.verdict == UNSURE:
        raise InvalidInputError.because("an adjudication cannot be `unsure`", "verdict")
    run, reviewer = find_run(tx, run_id), caller.acting_as(new.reviewer, tx.project.name)
    content = {**new.content(tx, reviewer), "run_id": run.id, "adjudication": new.adjudication}
    if new.id and (earlier := _look_up(tx, new.id)):
        if earlier.model_dump(include=set(content)) != content:
            raise ConflictError(f"The id {new.id!r} already belongs to a different label.")
        return _view(tx, earlier)
    maybe_ask_for_second_review(tx, run.id)
    draw = _originating_draw(tx, run.id, reviewer)
    if draw and draw.state != DrawState.LABELLED:
        draw.state, draw.closed_at = DrawState.LABELLED, now()
    label = Label(
        **content,
        external_id=new.id or uuid.uuid4().hex,
        selection=Selection.DRAWN if draw else Selection.PICKED,
        draw_id=draw.id if draw else None,
    )
    tx.session.add(label)
    grading.regrade(tx, [run.id])
    return _view(tx, label)


def standing_label(tx: Tx, run_id: str, reviewer: str, *, adjudication: bool) -> LabelView | None:
    """The reviewer's label on the run or, with `adjudication`, anyone's adjudication of it."""
    which = labels.c.adjudication if adjudication else labels.c.reviewer == reviewer
    given = read_labels(tx, (labels.c.run_id == find_run(tx, run_id).id) & which)
    return next((label for label in reversed(given) if not label.retracted_at), None)


def was_retracted(tx: Tx, new: NewLabel) -> bool:
    earlier = _look_up(tx, new.id) if new.id else None
    return earlier is not None and tx.session.get(Retraction, earlier.id) is not None


def awaits_second_review(tx: Tx, run_key: int) -> bool:
    sealed = sa.select(second_reviews.c.sealed).where(second_reviews.c.run_id == run_key)
    return bool(tx.value(sealed))


def maybe_ask_for_second_review(tx: Tx, run_key: int) -> None:
    """Decided once, at a run's first label, before anyone can have seen a verdict."""
    if random.random() < tx.project.second_review_share and not tx.value(
        sa.select(sa.exists().where(labels.c.run_id == run_key))
    ):
        tx.session.add(SecondReview(run_id=run_key))


def _find_label(tx: Tx, label_id: str) -> Label:
    if (label := _look_up(tx, label_id)) is None:
        raise NotFoundError(f"There is no label {label_id!r}.")
    return label


def retract_by_id(tx: Tx, label_id: str, caller: Caller) -> None:
    label = _find_label(tx, label_id)
    check_may_retract(tx, label, caller)
    retract(tx, label, caller.name)


def check_may_retract(tx: Tx, label: Label, caller: Caller) -> None:
    is_own = label.reviewer == caller.name and not label.adjudication
    if not is_own and not caller.may(Action.ADMINISTER, tx.project.name):
        raise ForbiddenError("Only an admin may retract someone else's label, or an adjudication.")


def retract(tx: Tx, label: Label, retracted_by: str) -> None:
    """Does nothing if the label is already retracted."""
    if tx.session.get(Retraction, label.id) is None:
        tx.session.add(Retraction(label_id=label.id, retracted_by=retracted_by))
        grading.regrade(tx, [label.run_id])


def _look_up(tx: Tx, label_id: str) -> Label | None:
    return tx.session.scalar(
        sa.select(Label).where(
            labels.c.project_id == tx.project.id, labels.c.external_id == label_id
        )
    )


def _originating_draw(tx: Tx, run_key: int, reviewer: str) -> Draw | None:
    """A change of mind, or a return to a skipped run, is still the result of the same draw."""
    return tx.session.scalar(
        sa.select(Draw)
        .where(draws.c.run_id == run_key, draws.c.reviewer == reviewer)
        .order_by(draws.c.id.desc())
        .limit(1)
    )


def _view(tx: Tx, label: Label) -> LabelView:
    return read_labels(tx, labels.c.id == label.id)[0]
