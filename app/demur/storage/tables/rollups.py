"""Counts of runs for each UTC hour and day. `grading.rollups` writes and explains them."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, facet, owner


class Rollup(SQLModel, table=True):
    """The number of runs with each combination of these columns, for any filter on them."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    project_id: int = owner("project.id", primary_key=True)
    hours: int = Field(primary_key=True)
    started_at: datetime = Field(sa_type=Instant, primary_key=True)
    agent: str | None = facet(primary_key=True)
    model: str | None = facet(primary_key=True)
    prompt_version: str | None = facet(primary_key=True)
    environment: str | None = facet(primary_key=True)
    eval_id: str | None = facet(primary_key=True)
    golden_set: str | None = facet(primary_key=True)
    outcome: str = Field(primary_key=True)
    verdict: str | None = facet(primary_key=True)
    reason_code: str | None = facet(primary_key=True)
    maybe_retrieval_miss: bool = Field(primary_key=True)
    disputed: bool = Field(primary_key=True)
    runs: int


class Subtotal(SQLModel, table=True):
    """A column for each outcome and verdict, and so about a tenth as many rows as `rollup`."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    project_id: int = owner("project.id", primary_key=True)
    hours: int = Field(primary_key=True)
    started_at: datetime = Field(sa_type=Instant, primary_key=True)
    agent: str | None = facet(primary_key=True)
    model: str | None = facet(primary_key=True)
    prompt_version: str | None = facet(primary_key=True)
    environment: str | None = facet(primary_key=True)
    eval_id: str | None = facet(primary_key=True)

    runs: int
    answered: int
    refused: int
    partial: int
    error: int
    undetermined: int

    true_refusal: int
    false_refusal: int
    missed_refusal: int
    correct_answer: int
    wrong_answer: int
    ungraded_answer: int
    retrieval_miss: int
    maybe_retrieval_miss: int
    disputed: int

    # The review queue's large pools.
    pool_unjudged: int
    pool_unjudged_answers: int
    pool_ungraded_answers: int
    pool_graded_by_judge: int
    pool_golden: int
    pool_maybe_retrieval_miss: int

    # The golden items of the matched runs, packed by `queries.repeats`.
    marks: bytes
