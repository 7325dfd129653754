"""A run as the API returns it: what was posted, with its outcome and verdict."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from demur.rules.documents import Document, is_web_address, read_documents
from demur.rules.transcript import Transcript, read_transcript
from demur.rules.vocabulary import (
    Match,
    Outcome,
    OutcomeSource,
    Rating,
    ReasonCode,
    Selection,
    Source,
    Verdict,
    VerdictSource,
)
from demur.runs.findings import FindingView
from demur.runs.notices import Notice, notices_of


class DrawView(BaseModel):
    """The pool from which the queue drew a run at random."""

    pool: str
    filters: dict[str, Any]
    pool_size: int
    drawn_at: datetime


class LabelView(BaseModel):
    id: str
    run_id: str
    reviewer: str
    verdict: Verdict | Literal["unsure"]
    reason_code: ReasonCode | None
    note: str | None
    adjudication: bool
    selection: Selection
    draw: DrawView | None
    created_at: datetime
    retracted_at: datetime | None


class ResultView(BaseModel):
    name: str
    passed: bool
    detail: str | None
    posted_by: str
    created_at: datetime


class SuggestionView(BaseModel):
    """A judge model's opinion of a refusal. It is in no rate."""

    model: str
    verdict: Verdict
    reason: str
    created_at: datetime


class JudgeGrade(BaseModel):
    """A judge model's grade of an answer. It stands where `verdict_source` is `judge`."""

    model: str
    verdict: Verdict | Literal["unsure"]
    reason: str
    created_at: datetime


class GoldenMatch(BaseModel):
    """The golden item of a run and its verdict, or in `match` why the run has none."""

    match: Match
    golden_set: str | None
    id: str | None
    verdict: Verdict | None
    contradicted: bool = Field(description="The reviewers' verdict differs, and stands.")


class RunSummary(BaseModel):
    id: str
    started_at: datetime
    time_is_doubtful: bool = Field(
        default=False, description="Dated over 15 hours after it came, or over 20 years before."
    )
    source: Source
    agent: str | None
    model: str | None
    prompt_version: str | None
    environment: str | None
    eval_id: str | None
    input: str | None
    output: str | None
    reason: str | None
    outcome: Outcome
    outcome_source: OutcomeSource | None
    reason_code: ReasonCode | None
    verdict: Verdict | None
    verdict_source: VerdictSource | None
    disputed: bool
    maybe_retrieval_miss: bool
    tags: list[str] = []
    text_dropped_at: datetime | None = Field(None, description="When retention dropped its words.")


class FeedbackView(BaseModel):
    rating: Rating
    comment: str | None
    created_at: datetime


class RunDetail(RunSummary):
    conversation_id: str | None = None
    user_id: str | None = None
    context: str | list[str] | None = None
    documents: list[Document] = Field([], description="The passages of `context`, in full.")
    trace_url: str | None = None
    system_prompt: str | None = None
    messages: list[dict[str, Any]] | None = None
    response: Any = None
    golden_id: str | None = None
    golden_set: str | None = None
    confidence: float | None = None
    draft: str | None = None
    task_id: str | None = None
    retry_of: str | None = None
    stop_reason: str | None = None
    steps: list[dict[str, Any]] | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None
    metadata: dict[str, Any] = {}

    feedback: FeedbackView | None = None
    received_at: datetime
    reported_outcome: Outcome = Field(description="The outcome before any label corrected it.")
    reported_outcome_source: OutcomeSource | None
    outcome_evidence: str | None = Field(
        description="The provider's signal, or the words, that decided `reported_outcome`."
    )
    reported_reason_code: ReasonCode | None
    superseded: bool
    awaiting_second_review: bool = Field(description="Until then, others' labels are hidden.")
    golden: GoldenMatch | None
    labels: list[LabelView] = Field(description="Oldest first, without those retracted.")
    retracted_labels: list[LabelView]
    findings: list[FindingView]
    results: list[ResultView]
    suggestions: list[SuggestionView]
    judge_grade: JudgeGrade | None = None
    checked: bool
    notices: list[Notice] = Field([], description="What demur could not read, and what mends it.")

    @model_validator(mode="before")
    @classmethod
    def _derived(cls, fields: Any) -> Any:
        """`context` is given back as strings, however it was posted."""
        if not isinstance(fields, dict) or "documents" in fields:
            return fields
        context = fields.get("context")
        documents = read_documents(context) or []
        if isinstance(context, list) and any(isinstance(entry, dict) for entry in context):
            context = [document.text for document in documents]
        # A run from before `trace_url` was a field has it in its metadata.
        link = fields.get("trace_url") or (fields.get("metadata") or {}).get("trace_url")
        return fields | {
            "context": context,
            "documents": documents,
            "trace_url": link if is_web_address(link) else None,
            "notices": [] if fields.get("text_dropped_at") else notices_of(fields),
        }

    @property
    def transcript(self) -> Transcript:
        return read_transcript(dict(self))


class RunPage(BaseModel):
    items: list[RunSummary]
    total: int
    exact: bool = Field(description="False when there are more than `total`.")
    next: str | None
