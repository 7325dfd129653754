"""The vectors of questions. All can be made again, so no export carries them."""

from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Key, key, owner, partial_index, table_of, word


class ItemOpinion(StrEnum):
    """What the most similar golden item would say of a refusal."""

    TRUE_REFUSAL = "true_refusal"
    FALSE_REFUSAL = "false_refusal"
    # The question has an answer, but nothing tells whether the agent was shown it.
    MAYBE_FALSE_REFUSAL = "maybe_false_refusal"
    NO_ITEM = "no_item"


class RunVector(SQLModel, table=True):
    __tablename__ = "run_vector"
    __table_args__ = (partial_index("ix_run_vector_waiting", "run_id", where="last_edit IS NULL"),)

    run_id: int = owner("run.id", primary_key=True)
    model: str = Field(primary_key=True)
    # Of the question that was embedded, since a trace's later spans can change it.
    question_key: int = Field(sa_type=sa.BigInteger)
    vector: bytes
    opinion: str | None = word(default=None)
    # The project's latest golden version when the opinion was formed. Null while it waits for one.
    last_edit: int | None = Field(default=None, sa_type=Key)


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
