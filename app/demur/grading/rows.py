"""A row of the `run` table, with the columns that grading reads and writes."""

from datetime import datetime
from typing import TypedDict


class Standing(TypedDict):
    """The columns that grading works out: a run's current outcome and verdict."""

    outcome: str
    outcome_source: str | None
    verdict: str | None
    verdict_source: str | None
    reason_code: str | None
    maybe_retrieval_miss: bool
    disputed: bool
    superseded: bool
    golden_match: str | None
    golden_item_id: int | None
    golden_set: str | None
    golden_verdict: str | None
    contradicts_golden: bool


class Reported(TypedDict):
    """What was posted or detected, before any label."""

    reported_outcome: str
    reported_outcome_source: str | None
    reported_reason_code: str | None


class RunRow(Standing, Reported):
    """It also holds every column in `DIMENSION_COLUMNS`."""

    id: int
    external_id: str
    revision: int
    started_at: datetime
    eval_id: str | None
    conversation_id: str | None
    task_id: str | None
    retry_of: str | None
    golden_ref: str | None
    golden_set_ref: str | None
    question_key: int | None
    linked_item_id: int | None
    topic_id: int | None
    text_dropped_at: datetime | None
