"""Findings: the problems that checks found in runs."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Key, created_now, key, owner, word


class StoredFinding(SQLModel, table=True):
    __tablename__ = "finding"
    __table_args__ = (
        sa.UniqueConstraint("run_id", "kind", "cause"),
        sa.Index("ix_finding_kind", "project_id", "kind"),
        sa.Index("ix_finding_topic", "project_id", "topic_id"),
        # A review names a finding by its id, so an id must never be reused.
        {"sqlite_autoincrement": True},
    )

    id: int = key()
    project_id: int = owner("project.id")
    run_id: int = owner("run.id")
    kind: str = word()
    cause: str
    evidence: str
    advice: str
    step: int | None = None
    # `confirmed` or `dismissed`, once a reviewer has looked.
    review: str | None = word(default=None)
    reviewed_by: str | None = None
    # Null until its cause has a row in To fix.
    topic_id: int | None = Field(default=None, sa_type=Key)
    created_at: datetime = created_now()
