"""Topics: the rows of To fix. Runs and findings point at theirs by `topic_id`."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, Key, created_now, key, owner, word


class Topic(SQLModel, table=True):
    """Refusals that ask about one thing, or findings with one cause. It holds no run's text."""

    __table_args__ = (
        sa.UniqueConstraint("project_id", "cause_digest"),
        # Links name a topic by its id, so an id must never be reused.
        {"sqlite_autoincrement": True},
    )

    id: int = key()
    project_id: int = owner("project.id")
    created_at: datetime = created_now()
    # Set once it is part of another topic, to which its id then leads.
    merged_into: int | None = Field(default=None, sa_type=Key)

    # For findings: a digest of their kind and cause.
    cause_digest: str | None = None

    # For refusals: the run with the most typical question, and the mean of `size` vectors.
    title_run_id: int | None = Field(
        default=None, foreign_key="run.id", ondelete="SET NULL", sa_type=Key, index=True
    )
    centroid: bytes | None = Field(default=None, sa_type=sa.LargeBinary)
    size: int = 0
    # What made the centroid. Null asks for the centroid and the title to be worked out again.
    encoder: str | None = None

    # What people have said of it.
    title: str | None = None
    status: str = word(default="open")
    note: str | None = None
    fixed_at: datetime | None = Field(default=None, sa_type=Instant)
    edited_at: datetime | None = Field(default=None, sa_type=Instant)


class TopicDay(SQLModel, table=True):
    """A topic's live refusals on one UTC day. `grading.topic_days` writes and explains them."""

    __tablename__ = "topic_day"
    __table_args__ = ({"sqlite_with_rowid": False},)

    project_id: int = owner("project.id", primary_key=True)
    topic_id: int = Field(sa_type=Key, primary_key=True)
    day: int = Field(primary_key=True)
    runs: int
    # The runs with no `user_id`.
    anonymous: int
    # The users whose latest refusal in the topic was on this day.
    users: int
    thumbs_down: int
