"""The vectors of questions. All can be made again, so no export carries them."""

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import key, owner, table_of


class RunVector(SQLModel, table=True):
    __tablename__ = "run_vector"

    run_id: int = owner("run.id", primary_key=True)
    model: str = Field(primary_key=True)
    # Of the question that was embedded, since a trace's later spans can change it.
    question_key: int = Field(sa_type=sa.BigInteger)
    vector: bytes


class ItemVector(SQLModel, table=True):
    """One for a golden item's question, and one for each of its wordings."""

    __tablename__ = "item_vector"
    __table_args__ = (
        sa.UniqueConstraint("item_id", "question_key", "model"),
        sa.Index("ix_item_vector_model", "project_id", "model", "id"),
        # A process's copy of the rows is checked by their count and highest id.
        {"sqlite_autoincrement": True},
    )

    id: int = key()
    project_id: int = owner("project.id")
    item_id: int = owner("golden_item.id")
    wording_id: int | None = owner("golden_wording.id", default=None, index=True)
    question_key: int = Field(sa_type=sa.BigInteger)
    model: str
    vector: bytes


run_vectors = table_of(RunVector)
item_vectors = table_of(ItemVector)
