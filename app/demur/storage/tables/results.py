"""The results of a team's own tests of its runs."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import created_now, owner, table_of


class Result(SQLModel, table=True):
    run_id: int = owner("run.id", primary_key=True)
    name: str = Field(primary_key=True)
    passed: bool
    detail: str | None = None
    posted_by: str
    created_at: datetime = created_now()


results = table_of(Result)
