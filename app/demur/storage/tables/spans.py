"""The spans from which runs are assembled."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import created_now, owner, partial_index


class StoredSpan(SQLModel, table=True):
    __tablename__ = "span"
    __table_args__ = (
        partial_index("ix_span_user", "user_id", "project_id", where="user_id IS NOT NULL"),
        partial_index(
            "ix_span_conversation",
            "conversation_id",
            "project_id",
            where="conversation_id IS NOT NULL",
        ),
    )

    project_id: int = owner("project.id", primary_key=True)
    trace_id: str = Field(primary_key=True)
    span_id: str = Field(primary_key=True)
    # Null until the trace makes a run.
    run_id: int | None = owner("run.id", default=None, index=True)
    # Copied from the span, so that erasure finds a trace that has made no run.
    user_id: str | None = None
    conversation_id: str | None = None
    # JSON held as text, as a run's body is.
    posted: str
    received_at: datetime = created_now()
