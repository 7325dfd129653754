"""Golden sets, their items' versions, and the verdicts that outlive a run's text."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, Key, created_now, key, owner, table_of, word


class GoldenSet(SQLModel, table=True):
    __tablename__ = "golden_set"
    __table_args__ = (sa.UniqueConstraint("project_id", "name"),)

    id: int = key()
    project_id: int = owner("project.id")
    name: str
    deleted: bool = False
    created_at: datetime = created_now()


class GoldenItem(SQLModel, table=True):
    __tablename__ = "golden_item"
    __table_args__ = (sa.UniqueConstraint("set_id", "external_id"),)

    id: int = key()
    set_id: int = owner("golden_set.id")
    external_id: str = Field(index=True)
    # Whose run a reviewer made it from, so that erasure finds it even after the run has gone.
    source_user_id: str | None = None
    source_conversation_id: str | None = None


class GoldenVersion(SQLModel, table=True):
    """One edit. An item's active versions each cover their own period. The rest are history."""

    __tablename__ = "golden_version"

    id: int = key()
    item_id: int = owner("golden_item.id", index=True)
    question: str
    question_key: int = Field(sa_type=sa.BigInteger, index=True)
    # Searched with LIKE, which ignores case on one database only.
    folded_question: str
    wordings: list[str] = Field(sa_type=sa.JSON)
    context: str | list[str] | None = Field(sa_type=sa.JSON, nullable=False)
    answerable: bool
    answers: list[str] = Field(sa_type=sa.JSON)
    evidence: list[str] = Field(sa_type=sa.JSON)
    grading: str
    tags: list[str] = Field(sa_type=sa.JSON)
    extra: dict[str, Any] = Field(sa_type=sa.JSON)
    effective_from: datetime | None = Field(default=None, sa_type=Instant)
    effective_to: datetime | None = Field(default=None, sa_type=Instant)
    active: bool = True
    deleted: bool = False
    author: str
    created_at: datetime = created_now()


class GoldenWording(SQLModel, table=True):
    """Another way to ask an item's question. It belongs to a version or to a run, never both."""

    __tablename__ = "golden_wording"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = key()
    item_id: int = owner("golden_item.id", index=True)
    # One of that version's `wordings`, which holds while the version does.
    version_id: int | None = owner("golden_version.id", default=None, index=True)
    # Remembered from that linked run. It holds for all of the item's versions.
    run_id: int | None = owner("run.id", default=None, index=True)
    question: str
    question_key: int = Field(sa_type=sa.BigInteger, index=True)
    folded_question: str


class TakenAs(StrEnum):
    REFUSAL = "refusal"
    ANSWER = "answer"
    UNRATED = "unrated"
    # The answer that a gate held back, had it been sent. Only a run with a draft has this row.
    DRAFT = "draft"


class FrozenPairing(SQLModel, table=True):
    """One row for each possible outcome, since a label can still change the run's outcome."""

    __tablename__ = "frozen_pairing"

    run_id: int = owner("run.id", primary_key=True)
    taken_as: str = word(primary_key=True)
    match: str | None = word(default=None)
    item_id: int | None = Field(default=None, foreign_key="golden_item.id", sa_type=Key, index=True)
    verdict: str | None = word(default=None)
    reason_code: str | None = word(default=None)
    maybe_retrieval_miss: bool = False


frozen_pairings = table_of(FrozenPairing)
