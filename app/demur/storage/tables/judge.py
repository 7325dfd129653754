"""What a judge model was asked and what it said, kept apart from labels."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, Key, key, owner, partial_index, table_of, word


class SuggestionState(StrEnum):
    WAITING = "waiting"
    GIVEN = "given"
    FAILED = "failed"


class Suggestion(SQLModel, table=True):
    """One model's opinion of one run. The row is first the work to do, and then the cache."""

    __table_args__ = (
        sa.UniqueConstraint("run_id", "model", "reference"),
        sa.Index("ix_suggestion_digest", "project_id", "digest"),
        partial_index(
            "ix_suggestion_waiting", "model", "subject", "run_id", where="due_at IS NOT NULL"
        ),
        # A reply finds its row by id, and the row may have been erased meanwhile.
        {"sqlite_autoincrement": True},
    )

    id: int = key()
    project_id: int = owner("project.id")
    run_id: int = owner("run.id")
    revision: int
    model: str
    subject: str = word()
    # For the grade of an answer, a digest of what it is graded against. Otherwise empty.
    reference: str = Field(default="", sa_column_kwargs={"server_default": ""})
    state: str = word(default=SuggestionState.WAITING)
    # Set only while it waits. A claim moves it past the end of the call, so a crash ends the claim.
    due_at: datetime | None = Field(default=None, sa_type=Instant)
    failures: int = 0
    error: str | None = None

    digest: str | None = None
    opinion: str | None = word(default=None)
    reason: str | None = None
    cached: bool = False
    latency_ms: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    given_at: datetime | None = Field(default=None, sa_type=Instant)


class JudgeBookmark(SQLModel, table=True):
    """How far a project's runs have been scanned, `delay` seconds after they arrived."""

    __tablename__ = "judge_bookmark"

    project_id: int = owner("project.id", primary_key=True)
    model: str = Field(primary_key=True)
    delay: int = Field(primary_key=True)
    last_run_id: int = Field(sa_type=Key)


class JudgeMeter(SQLModel, table=True):
    """The budget and the back-off that all replicas share."""

    __tablename__ = "judge_meter"

    model: str = Field(primary_key=True)
    # Days since 1970, in UTC, and the calls made on that day.
    day: int = 0
    calls: int = 0
    failures_in_a_row: int = 0
    paused_until: datetime | None = Field(default=None, sa_type=Instant)
    last_error: str | None = None

    def calls_on(self, day: int) -> int:
        return self.calls if day == self.day else 0


suggestions = table_of(Suggestion)
judge_bookmarks = table_of(JudgeBookmark)
judge_meters = table_of(JudgeMeter)

IS_GRADE = suggestions.c.reference != ""
