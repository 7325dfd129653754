"""What the end user thought of a run."""

from datetime import datetime

from sqlmodel import SQLModel

from demur.storage.tables.columns import created_now, owner, word


class Feedback(SQLModel, table=True):
    run_id: int = owner("run.id", primary_key=True)
    rating: str = word(index=True)
    comment: str | None = None
    created_at: datetime = created_now()
