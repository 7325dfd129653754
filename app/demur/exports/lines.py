"""The lines of a JSONL export that can be restored. They name things by id, never by key."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from demur.errors import InvalidInputError, validated
from demur.formats.export_lines import VERSION, is_exported
from demur.formats.json_records import Record, clean_object
from demur.review.labels import NewLabel
from demur.rules.fields import Identifier, Moment, Name, Slug
from demur.rules.filters import RunFilters
from demur.rules.findings import FindingKind, FindingReview
from demur.rules.golden_item import Item
from demur.rules.redaction import Sensitive, check_pattern
from demur.rules.verification import CheckOutcome, GateCheck, Stage
from demur.rules.vocabulary import (
    Match,
    Outcome,
    OutcomeSource,
    Rating,
    ReasonCode,
    Selection,
    Verdict,
)
from demur.storage.tables import DrawState, Pool
from demur.storage.tables.golden import TakenAs

# What a line adds around a run's or an item's own fields.
_ENVELOPE_LEVELS = 2
# Two counts of runs are added up in a 32-bit column.
_MOST_RUNS = 2**30
_MOST_TOKENS = 2**32
_LONGEST_MODEL = 500
_LONGEST_CAUSE = 600
_OPINIONS = {"refusal": ("true_refusal", "false_refusal"), "answer": ("supported", "unsupported")}

# Bounded, so that a sum of many cannot overflow to infinity.
_Milliseconds = Annotated[float, Field(ge=0, le=1e12)]


def _named_once(listed: list[Any]) -> list[Any]:
    if len({each.name for each in listed}) < len(listed):
        raise ValueError("must not give a name twice")
    return listed


def _valid_filters(filters: dict[str, Any]) -> dict[str, Any]:
    return RunFilters.model_validate(filters).given()


class ProjectLine(BaseModel):
    healthy_from: float = Field(ge=0, le=1)
    too_aggressive_under: float = Field(ge=0, le=1)
    judge_grades_answers: bool = False
    grading_model: str | None = Field(None, min_length=1, max_length=_LONGEST_MODEL)


class ItemName(BaseModel):
    golden_set: Slug
    id: Identifier


class ItemLine(ItemName):
    author: str
    source_user_id: Name | None = None
    source_conversation_id: Name | None = None
    versions: list[Item] = Field(min_length=1)


class Detected(BaseModel):
    """The part of `derived` that is restored, since a later detector might decide otherwise."""

    reported_outcome: Outcome
    reported_outcome_source: OutcomeSource | None = None
    reported_reason_code: ReasonCode | None = None
    outcome_evidence: str | None = None


class Frozen(BaseModel):
    match: Match | None = None
    golden_set: Slug | None = None
    golden_id: Identifier | None = None
    verdict: Verdict | None = None
    reason_code: ReasonCode | None = None
    maybe_retrieval_miss: bool = False


class Dropped(BaseModel):
    """What was worked out from a run's text before that was dropped."""

    at: Moment
    # Written as text, since many readers of JSON would round it.
    question_key: int | None = Field(None, ge=-(2**63), lt=2**63)
    prompt_digest: Name | None = None
    model: str | None = None
    pairings: dict[TakenAs, Frozen] = {}


class GateCheckLine(BaseModel):
    name: GateCheck
    result: CheckOutcome
    detail: str
    latency_ms: _Milliseconds
    tokens: int = Field(ge=0, le=_MOST_TOKENS)


class GateLine(BaseModel):
    digest: Name
    attempt: int = Field(ge=1, lt=_MOST_RUNS)
    may_retry: bool
    stage: Stage
    stopped_by: GateCheck | None = None
    latency_ms: _Milliseconds
    checks: Annotated[list[GateCheckLine], AfterValidator(_named_once)]


class ResultLine(BaseModel):
    name: Identifier
    passed: bool
    detail: str | None = None
    posted_by: str
    created_at: Moment


class GradeLine(BaseModel):
    model: str = Field(min_length=1, max_length=_LONGEST_MODEL)
    reference: str = Field(pattern="^[0-9a-f]{64}$")
    opinion: Literal["correct_answer", "wrong_answer", "unsure"]
    reason: str
    given_at: Moment


class OpinionLine(BaseModel):
    model: str = Field(min_length=1, max_length=_LONGEST_MODEL)
    subject: Literal["refusal", "answer"]
    opinion: str
    reason: str
    given_at: Moment

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        if self.opinion not in (choices := _OPINIONS[self.subject]):
            raise ValueError(f"`opinion` must be {' or '.join(choices)}")
        return self


class FindingLine(BaseModel):
    kind: FindingKind
    cause: str = Field(max_length=_LONGEST_CAUSE)
    evidence: str
    advice: str
    step: int | None = Field(None, ge=0, lt=_MOST_RUNS)
    review: FindingReview | None = None
    reviewed_by: str | None = None
    created_at: Moment


class FeedbackLine(BaseModel):
    rating: Rating
    comment: str | None = None
    created_at: Moment


class RedactionLine(BaseModel):
    kinds: list[Sensitive] = []
    patterns: list[Annotated[str, Field(max_length=500), AfterValidator(check_pattern)]] = []


class Link(ItemName):
    remember: bool = False
    at: Moment | None = None


class RunLine(BaseModel):
    posted: dict[str, Any]
    received_at: Moment
    link: Link | None = None
    second_review: bool = False
    derived: Detected | None = None
    text_dropped: Dropped | None = None
    gate: GateLine | None = None
    results: Annotated[list[ResultLine], AfterValidator(_named_once)] = []
    grades: list[GradeLine] = []
    opinions: list[OpinionLine] = []
    findings: list[FindingLine] = []
    feedback: FeedbackLine | None = None
    redaction: RedactionLine | None = None


class DrawLine(BaseModel):
    run_id: Identifier
    reviewer: Identifier
    pool: Pool
    filters: Annotated[dict[str, Any], AfterValidator(_valid_filters)]
    pool_size: int = Field(ge=1, lt=_MOST_RUNS)
    passed_over: int = Field(0, ge=0, lt=_MOST_RUNS)
    last_run_id: Identifier
    drawn_at: Moment
    state: DrawState
    expires_at: Moment
    closed_at: Moment | None = None


class DrawOfLabel(BaseModel):
    drawn_at: Moment


class LabelLine(NewLabel):
    id: Identifier
    run_id: Identifier
    reviewer: Identifier
    selection: Selection
    draw: DrawOfLabel | None = None
    batch: Identifier | None = None
    created_at: Moment
    retracted_at: Moment | None = None
    retracted_by: Identifier | None = None


class TopicLine(BaseModel):
    created_at: Moment
    cause_digest: Name | None = None
    run_ids: list[Identifier] = []
    title: str | None = None
    status: Literal["open", "fixed", "ignored"]
    note: str | None = None
    fixed_at: Moment | None = None
    edited_at: Moment


# In the order in which they are written and restored: each can refer to those before it.
LINES: dict[str, type[BaseModel]] = {
    "project": ProjectLine,
    "golden_item": ItemLine,
    "run": RunLine,
    "draw": DrawLine,
    "label": LabelLine,
    "topic": TopicLine,
}


def read_line(record: Record, max_nesting: int) -> BaseModel:
    if record.problem:
        raise InvalidInputError(record.problem)
    if not is_exported(record.value):
        raise InvalidInputError.because(
            'is not from an export, whose lines have "demur" and "type"'
        )
    fields = clean_object(record.value, max_nesting + _ENVELOPE_LEVELS)
    if fields["demur"] != VERSION:
        cause = f"must be {VERSION}: a newer demur may have written this file"
        raise InvalidInputError.because(cause, "demur")
    if (line := LINES.get(str(fields["type"]))) is None:
        raise InvalidInputError.because(f"must be one of {', '.join(LINES)}", "type")
    return validated(line, fields)
