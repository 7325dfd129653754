"""Runs: a narrow row to list and count, with the posted body, tags and spans beside it."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.rules.instants import MICROSECOND, MOST_AHEAD, MOST_BEHIND
from demur.storage.tables.columns import (
    Instant,
    Key,
    created_now,
    facet,
    flag_index,
    key,
    owner,
    partial_index,
)


def doubtful_time_sql(prefix: str = "") -> str:
    """An index holds these very numbers, so changing either takes a migration."""
    started, received = f"{prefix}started_at", f"{prefix}received_at"
    ahead, behind = MOST_AHEAD // MICROSECOND, MOST_BEHIND // MICROSECOND
    return f"({started} - {received} > {ahead} OR {received} - {started} > {behind})"


# A Fibonacci hash of each run's key. The runs with low hashes are an even sample of
# any range of keys, even where the traffic repeats a pattern.
HASH_RANGE, INDEXED_HASHES = 2**32, 2**26
KEY_HASH = f"((id * 2654435761) & {HASH_RANGE - 1})"
_BY_STANDING = ("project_id", "outcome", "verdict", "started_at", "id")
UNPLACED = "topic_id IS NULL AND (outcome = 'refused' OR outcome = 'partial') AND eval_id = ''"
# Enough to rank topics without reading a run's row.
_BY_TOPIC = (
    *("project_id", "topic_id", "started_at", "user_id"),
    *("outcome", "verdict", "superseded", "eval_id"),
)


class Run(SQLModel, table=True):
    __table_args__ = (
        sa.UniqueConstraint("project_id", "external_id"),
        sa.Index("ix_run_time", "project_id", "started_at", "id"),
        sa.Index("ix_run_standing", *_BY_STANDING),
        partial_index("ix_run_lot", *_BY_STANDING, where=f"{KEY_HASH} < {INDEXED_HASHES}"),
        flag_index("ix_run_disputed", "project_id", flag="disputed"),
        partial_index(
            "ix_run_confident", "project_id", "started_at", where="confidence IS NOT NULL"
        ),
        partial_index("ix_run_doubtful", "project_id", "started_at", where=doubtful_time_sql()),
        sa.Index("ix_run_question", "project_id", "question_key"),
        partial_index(
            "ix_run_golden_ref", "golden_ref", "project_id", where="golden_ref IS NOT NULL"
        ),
        partial_index("ix_run_retry_of", "retry_of", "project_id", where="retry_of IS NOT NULL"),
        partial_index(
            "ix_run_conversation",
            "conversation_id",
            "project_id",
            where="conversation_id IS NOT NULL",
        ),
        partial_index("ix_run_user", "user_id", "project_id", where="user_id IS NOT NULL"),
        partial_index("ix_run_linked_item", "linked_item_id", where="linked_item_id IS NOT NULL"),
        partial_index("ix_run_golden_item", "golden_item_id", where="golden_item_id IS NOT NULL"),
        partial_index(
            "ix_run_matched", "project_id", "started_at", where="golden_item_id IS NOT NULL"
        ),
        partial_index(
            "ix_run_task", "task_id", "project_id", "started_at", where="task_id IS NOT NULL"
        ),
        partial_index("ix_run_unchecked", "project_id", "id", where="NOT checked"),
        partial_index("ix_run_check_failed", "project_id", where="check_failed"),
        partial_index("ix_run_unplaced", "project_id", "id", where=UNPLACED),
        partial_index("ix_run_topic", *_BY_TOPIC, where="topic_id > 0"),
        partial_index(
            "ix_run_topic_user",
            *("topic_id", "user_id", "started_at"),
            where="topic_id > 0 AND user_id IS NOT NULL",
        ),
        # A draw records the highest id that it could have drawn, so ids must only grow.
        {"sqlite_autoincrement": True},
    )

    id: int = key()
    project_id: int = owner("project.id")
    external_id: str
    revision: int = 1
    received_at: datetime = Field(sa_type=Instant)

    # Copied from the body, to filter and join on.
    started_at: datetime = Field(sa_type=Instant)
    agent: str | None = facet()
    model: str | None = facet()
    prompt_version: str | None = facet()
    environment: str | None = facet()
    eval_id: str | None = facet()
    conversation_id: str | None = None
    user_id: str | None = None
    task_id: str | None = None
    retry_of: str | None = None
    golden_ref: str | None = None
    golden_set_ref: str | None = None
    question_key: int | None = Field(default=None, sa_type=sa.BigInteger)
    confidence: float | None = None
    prompt_digest: str | None = None

    # As posted or detected: what was known before any label.
    reported_outcome: str
    reported_outcome_source: str | None = None
    reported_reason_code: str | None = None
    outcome_evidence: str | None = None

    # A reviewer's own choice of golden item.
    linked_item_id: int | None = Field(default=None, foreign_key="golden_item.id", sa_type=Key)
    linked_at: datetime | None = Field(default=None, sa_type=Instant)

    checked: bool = False
    check_failed: bool = False
    # Grows whenever what the checks read changes, so that a result from before is thrown away.
    check_round: int = 0

    # Null while a refusal waits for its topic, and 0 if it has no subject.
    topic_id: int | None = Field(default=None, sa_type=Key)

    # The run's standing: its current outcome and verdict. Only `demur.grading` writes these.
    outcome: str
    outcome_source: str | None = None
    verdict: str | None = facet()
    verdict_source: str | None = None
    reason_code: str | None = facet()
    maybe_retrieval_miss: bool = False
    disputed: bool = False
    superseded: bool = False
    golden_match: str | None = None
    golden_item_id: int | None = Field(default=None, foreign_key="golden_item.id", sa_type=Key)
    golden_set: str | None = facet()
    golden_verdict: str | None = None
    contradicts_golden: bool = False

    # From then on its body holds no text, and its golden verdict is frozen.
    text_dropped_at: datetime | None = Field(default=None, sa_type=Instant)


class Prompt(SQLModel, table=True):
    """A system prompt that compressed bodies share. `storage/compression.py` has the format."""

    __table_args__ = (sa.UniqueConstraint("project_id", "digest"),)

    id: int = key()
    project_id: int = owner("project.id")
    digest: str
    compressed: bytes


class RunBody(SQLModel, table=True):
    __tablename__ = "run_body"
    __table_args__ = (
        partial_index("ix_run_body_prompt", "prompt_id", where="prompt_id IS NOT NULL"),
    )

    run_id: int = owner("run.id", primary_key=True)
    # JSON held as text: jsonb would reorder keys and rewrite numbers. Empty if compressed.
    posted: str
    # The golden item's question, for a run that gave only `golden_id`.
    borrowed_input: str | None = None
    # The redaction that it was stored with, as JSON. Null if that changed nothing.
    redaction: str | None = None

    # The rest are null in a body that is held as text.

    # No foreign key, which SQLite could gain only by copying the table.
    prompt_id: int | None = Field(default=None, sa_type=Key)
    # What a query may need to know without reading the body. The size is in characters.
    size: int | None = None
    has_draft: bool | None = None
    has_context: bool | None = None
    # Last, since SQLite reads through a long value to reach the columns after it.
    compressed: bytes | None = None


class RunTag(SQLModel, table=True):
    __tablename__ = "run_tag"

    run_id: int = owner("run.id", primary_key=True)
    tag: str = Field(primary_key=True, index=True)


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
    # Empty once the span is in a batch. Only an earlier release wrote JSON here.
    posted: str
    received_at: datetime = created_now()


_SPAN_KEY = ("project_id", "trace_id", "span_id")


class StoredSpanBatch(SQLModel, table=True):
    """Spans of one trace, as compressed lines of JSON."""

    __tablename__ = "span_batch"
    __table_args__ = (
        sa.ForeignKeyConstraint(
            _SPAN_KEY, [f"span.{name}" for name in _SPAN_KEY], ondelete="CASCADE"
        ),
        sa.Index("ix_span_batch_span", *_SPAN_KEY),
        flag_index("ix_span_batch_waiting", "project_id", "trace_id", flag="waiting"),
    )

    id: int = key()
    project_id: int = Field(sa_type=Key)
    trace_id: str
    # The trace's oldest span, so that whatever deletes or expires spans takes their text too.
    span_id: str
    # Whether the trace's run has yet to be assembled with these spans.
    waiting: bool
    compressed: bytes
