"""Labels and their retractions, the draws of the queue, and test results."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import (
    Instant,
    Key,
    created_now,
    flag_index,
    key,
    owner,
    partial_index,
    table_of,
    word,
)


class DrawState(StrEnum):
    LEASED = "leased"
    LABELLED = "labelled"
    SKIPPED = "skipped"


class Pool(StrEnum):
    """What a run was waiting for when it was drawn."""

    UNJUDGED = "unjudged"
    MAYBE_RETRIEVAL_MISS = "maybe_retrieval_miss"
    GOLDEN = "golden"
    SECOND_REVIEW = "second_review"
    UNJUDGED_ANSWERS = "unjudged_answers"
    UNGRADED_ANSWERS = "ungraded_answers"
    GRADED_BY_JUDGE = "graded_by_judge"
    SECOND_REVIEW_OF_ANSWERS = "second_review_of_answers"
    DISPUTED = "disputed"


class Draw(SQLModel, table=True):
    """One run taken at random from a pool, and leased to one reviewer."""

    __table_args__ = (
        sa.Index("ix_draw_reviewer", "project_id", "reviewer", "state"),
        partial_index("ix_draw_leased", "expires_at", where="state = 'leased'"),
        partial_index("ix_draw_skipped", "reviewer", where="state = 'skipped'"),
    )

    id: int = key()
    project_id: int = owner("project.id")
    run_id: int = owner("run.id", index=True)
    reviewer: str
    # The population sampled: the runs of this pool that passed the filters, up to `last_run_id`.
    pool: str = word()
    filters: dict[str, Any] = Field(sa_type=sa.JSON)
    pool_size: int
    # Runs of the pool that this reviewer could not be given: skipped, or labelled unsure.
    passed_over: int = 0
    last_run_id: int = Field(sa_type=Key)
    drawn_at: datetime = created_now()
    state: str = word(default=DrawState.LEASED)
    expires_at: datetime = Field(sa_type=Instant)
    closed_at: datetime | None = Field(default=None, sa_type=Instant)
    # How the reviewer changed the run's golden link while they held it, oldest first, for undo.
    link_changes: list[dict[str, Any]] | None = Field(
        default=None, sa_column=sa.Column(sa.JSON(none_as_null=True))
    )


class Label(SQLModel, table=True):
    __table_args__ = (
        sa.UniqueConstraint("project_id", "external_id"),
        partial_index("ix_label_unsure", "reviewer", "run_id", where="verdict = 'unsure'"),
    )

    id: int = key()
    project_id: int = owner("project.id")
    external_id: str
    run_id: int = owner("run.id", index=True)
    reviewer: str
    verdict: str = word()
    reason_code: str | None = word(default=None)
    note: str | None = None
    adjudication: bool = False
    selection: str = word()
    draw_id: int | None = Field(default=None, foreign_key="draw.id", sa_type=Key, index=True)
    batch: str | None = Field(default=None, index=True)
    created_at: datetime = created_now()


class Retraction(SQLModel, table=True):
    label_id: int = owner("label.id", primary_key=True)
    retracted_by: str
    created_at: datetime = created_now()


class SecondReview(SQLModel, table=True):
    """A run that was chosen to be read by two people."""

    __tablename__ = "second_review"
    __table_args__ = (flag_index("ix_second_review_sealed", "run_id", flag="sealed"),)

    run_id: int = owner("run.id", primary_key=True)
    # Only `demur.grading` writes these. It has one vote, which does not count yet:
    sealed: bool = False
    # It has one vote or none, so labels on it, even retracted ones, are shown only to their author:
    blind: bool = True


class Result(SQLModel, table=True):
    run_id: int = owner("run.id", primary_key=True)
    name: str = Field(primary_key=True)
    passed: bool
    detail: str | None = None
    posted_by: str
    created_at: datetime = created_now()


results = table_of(Result)
