"""Projects, facts about the installation, and work that is waiting."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.rules.health import Bands
from demur.rules.redaction import Redactor
from demur.rules.verification import GateCheck
from demur.storage.tables.columns import Instant, Key, created_now, key, owner

DEFAULT_PROJECT = "default"


class Project(SQLModel, table=True):
    id: int = key()
    name: str = Field(unique=True)
    healthy_from: float = Bands.healthy_from
    too_aggressive_under: float = Bands.too_aggressive_under
    guidelines: str = ""
    daily_target: int = 0
    answers_share: float = 0.2
    golden_share: float = 0.1
    second_review_share: float = 0.0
    redact: list[str] = Field(default_factory=list, sa_type=sa.JSON)
    redact_patterns: list[str] = Field(default_factory=list, sa_type=sa.JSON)
    refusal_phrases: list[str] = Field(default_factory=list, sa_type=sa.JSON)
    gate_checks: list[str] = Field(default_factory=lambda: [*map(str, GateCheck)], sa_type=sa.JSON)
    gate_attempts: int = 2
    # 0 is never.
    drop_text_after_days: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    delete_after_days: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    judge_grades_answers: bool = Field(
        default=False, sa_column_kwargs={"server_default": sa.false()}
    )
    # The judge whose grades count, and when the process that named it was started.
    grading_model: str | None = None
    grading_model_since: datetime | None = Field(default=None, sa_type=Instant)
    # While the word index is being built again, the highest run key that is still to do.
    reindex_through: int | None = Field(default=None, sa_type=Key)
    created_at: datetime = created_now()

    @property
    def bands(self) -> Bands:
        return Bands(self.healthy_from, self.too_aggressive_under)

    def redactor(self) -> Redactor:
        return Redactor(self.redact, self.redact_patterns)


class Flag(SQLModel, table=True):
    """A one-way switch for the whole installation: it is on if its row exists."""

    name: str = Field(primary_key=True)
    created_at: datetime = created_now()


class Job(SQLModel, table=True):
    # A request waits for its jobs by id, so an id must never be given out twice.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = key()
    project_id: int = owner("project.id")
    kind: str
    payload: dict[str, Any] = Field(sa_type=sa.JSON)
    attempts: int = 0
    due_at: datetime = Field(sa_type=Instant, index=True)
    last_error: str | None = None
