"""Listing, creating and configuring projects."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from demur import grading
from demur.detection.phrases import Phrase
from demur.errors import InvalidInputError
from demur.projects.grading_judge import regrade_ungraded_answers
from demur.rules.redaction import Sensitive, check_pattern
from demur.rules.retention import MOST_DAYS
from demur.rules.roles import Action, Caller
from demur.rules.verification import GateCheck
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import Project, runs, second_reviews


def _not_a_switch(value: object) -> object:
    """`true` would be read as one day, and delete nearly everything."""
    if isinstance(value, bool):
        raise ValueError("must be a number of days")
    return value


_Share = Annotated[float, Field(ge=0, le=1)]
_Days = Annotated[int, Field(ge=0, le=MOST_DAYS), BeforeValidator(_not_a_switch)]
_Pattern = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(check_pattern)]


class ProjectSettings(BaseModel):
    """In a change, what is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", from_attributes=True)

    healthy_from: _Share | None = None
    too_aggressive_under: _Share | None = None
    guidelines: str | None = Field(None, max_length=20_000, description="Shown to reviewers.")
    daily_target: int | None = Field(None, ge=0, le=100_000, description="Labels a day; 0 is none.")
    answers_share: _Share | None = Field(None, description="Of the daily target.")
    golden_share: _Share | None = Field(None, description="Of the daily target.")
    second_review_share: _Share | None = Field(None, description="Goes to a second reviewer.")
    redact: list[Sensitive] | None = None
    redact_patterns: list[_Pattern] | None = Field(None, max_length=50)
    refusal_phrases: list[Phrase] | None = Field(
        None, max_length=200, description="A reply with one of these in it is a refusal."
    )
    gate_checks: list[GateCheck] | None = Field(None, min_length=1, max_length=len(GateCheck))
    gate_attempts: int | None = Field(None, ge=1, le=10, description="1 offers no retry.")
    judge_grades_answers: bool | None = Field(
        None, description="The judge grades ungraded answers against their references."
    )
    drop_text_after_days: _Days | None = Field(None, description="Verdicts stay. 0 is never.")
    delete_after_days: _Days | None = Field(None, description="Deletes the run. 0 is never.")


class ProjectView(ProjectSettings):
    name: str


def list_projects(store: Store, caller: Caller) -> list[ProjectView]:
    """Those that the caller may read."""
    with store.read() as session:
        found = [ProjectView.model_validate(each) for each in session.scalars(sa.select(Project))]
    readable = (project for project in found if caller.may(Action.READ, project.name))
    return sorted(readable, key=lambda project: project.name)


def create_project(store: Store, name: str) -> ProjectView:
    """Does nothing if the project exists."""
    with store.project(name).write(create=True) as tx:
        return ProjectView.model_validate(tx.project)


def configure(project: ProjectStore, changes: ProjectSettings) -> ProjectView:
    """Returns once the verdicts have been updated for the new settings."""
    with project.write() as tx:
        was_graded = tx.project.judge_grades_answers
        changed = change_project(tx, changes)
    if changed.judge_grades_answers != was_graded:
        grading.catch_up(project)
    return changed


def change_project(tx: Tx, changes: ProjectSettings) -> ProjectView:
    # Another writer may have changed it while this one waited for the lock.
    tx.session.refresh(tx.project)
    was_graded = tx.project.judge_grades_answers
    tx.project.sqlmodel_update(changes.model_dump(exclude_none=True))
    if tx.project.too_aggressive_under > tx.project.healthy_from:
        raise InvalidInputError.because("must not be above `healthy_from`", "too_aggressive_under")
    if tx.project.answers_share + tx.project.golden_share > 1:
        cause = "and `golden_share` must not add up to more than 1"
        raise InvalidInputError.because(cause, "answers_share")
    if changes.second_review_share == 0:
        _stop_second_reviews(tx)
    if tx.project.judge_grades_answers != was_graded:
        regrade_ungraded_answers(tx)
    return ProjectView.model_validate(tx.project)


def _stop_second_reviews(tx: Tx) -> None:
    """Otherwise the labels that are waiting for one would never count."""
    ours = sa.exists().where(
        runs.c.id == second_reviews.c.run_id, runs.c.project_id == tx.project.id
    )
    released = tx.rows(sa.delete(second_reviews).where(ours).returning(*second_reviews.c))
    grading.regrade_in_turns(tx, [row.run_id for row in released if row.sealed])
