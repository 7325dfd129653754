"""Golden verdicts, saved before a run's text was dropped."""

from enum import StrEnum

from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Key, owner, table_of, word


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
