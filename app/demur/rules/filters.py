"""The filters that every list, figure, page and command shares."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from demur.errors import InvalidInputError, validated
from demur.rules.fields import as_list, as_word, one_of
from demur.rules.instants import END_OF_TIME, EPOCH, parse_instant
from demur.rules.verification import GateCheck, Stage
from demur.rules.vocabulary import Outcome, Rating, ReasonCode, Source, Verdict, VerdictSource

LATEST_EVAL = "latest"
NOT_SET = "(none)"
NONE = "none"

_Bound = Annotated[datetime, BeforeValidator(lambda value: parse_instant(value))]
_Verdict = Annotated[str, one_of(*Verdict, NONE)]
_VerdictSource = Annotated[str, one_of(*VerdictSource, NONE)]
_ReasonCode = Annotated[str, one_of(*ReasonCode, NONE)]
_Rating = Annotated[str, one_of(*Rating, NONE)]
_Gate = Annotated[str, one_of(*Stage, *GateCheck)]
_Word = BeforeValidator(as_word)
_Names = Annotated[list[str], Field(max_length=100)]


def _any_of(description: str) -> Any:
    return Field(default_factory=list, description=description)


def _named(alias: str, description: str) -> Any:
    return Field(default=None, alias=alias, description=description)


class RunFilters(BaseModel):
    """A run must pass every filter. A filter that is given several times takes any of them."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    start: _Bound | None = _named("from", "Started at or after this time.")
    end: _Bound | None = _named("to", "Started before this time.")
    agent: _Names = _any_of(f"The agent, or `{NOT_SET}`.")
    model: _Names = _any_of(f"The model, or `{NOT_SET}`.")
    prompt_version: _Names = _any_of(f"The prompt version, or `{NOT_SET}`.")
    environment: _Names = _any_of(f"The environment, or `{NOT_SET}`.")
    source: Annotated[Source, _Word] | None = Field(default=None, description="`live` or `eval`.")
    eval_id: _Names = _any_of(f"One pass over a test set, or `{LATEST_EVAL}`.")
    conversation_id: _Names = _any_of("The conversation.")
    user_id: _Names = _any_of("The end user.")
    prompt_digest: _Names = _any_of("Ran under the system prompt with this digest.")
    golden_set: _Names = _any_of("Matched to an item of this golden set.")
    golden_id: _Names = _any_of("Matched to the golden item with this id.")
    tag: _Names = _any_of("Carries this tag.")
    outcome: list[Annotated[Outcome, _Word]] = _any_of("The standing outcome.")
    verdict: list[_Verdict] = _any_of(f"The standing verdict, or `{NONE}`.")
    verdict_source: list[_VerdictSource] = _any_of(f"Whose verdict stands, or `{NONE}`.")
    reason_code: list[_ReasonCode] = _any_of(f"Why it refused, or `{NONE}`.")
    topic: _Names = _any_of("In the topic with this id: a row of To fix.")
    feedback: list[_Rating] = _any_of(f"The end user's rating, or `{NONE}`.")
    finding: _Names = _any_of("Has a finding of this kind.")
    gate_result: list[_Gate] = _any_of("Its stage in the gate's funnel, or the check that refused.")
    answerable: bool | None = Field(
        default=None, description="Its verdict says that the question has an answer, or has none."
    )
    unanswered: bool | None = Field(
        default=None, description="A false refusal, or a true one after a retrieval miss."
    )
    maybe_retrieval_miss: bool | None = Field(
        default=None, description="A false refusal whose context held no reference answer."
    )
    disputed: bool | None = Field(default=None, description="Its reviewers disagree.")
    contradicts_golden: bool | None = Field(
        default=None, description="Its reviewers and its golden item disagree."
    )
    doubtful_time: bool | None = Field(
        default=None, description="Dated well after it was received, or decades before."
    )
    q: str | None = Field(
        default=None,
        max_length=1000,
        description="Words in input, output or reason; or the id of a run, user or conversation.",
    )

    @field_validator("*", mode="before")
    @classmethod
    def _blank_means_unset(cls, value: object, info: ValidationInfo) -> object:
        """A form sends its empty fields too."""
        if info.field_name in REPEATABLE:
            listed: Any = as_list(value)
            return [entry for entry in listed if entry not in ("", None)]
        return None if isinstance(value, str) and not value.strip() else value

    @model_validator(mode="after")
    def _check_date_order(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError("`to` must not be before `from`")
        return self

    def __hash__(self) -> int:
        return hash(tuple(tuple(v) if isinstance(v, list) else v for v in vars(self).values()))

    def given(self) -> dict[str, Any]:
        """The filters that are set, under their public names, as JSON values."""
        dumped = self.model_dump(mode="json")
        return {name: value for name, value in dumped.items() if value not in (None, [])}

    @property
    def selects_by_verdict(self) -> bool:
        """Whether the filters depend on the verdict. If so, rates cannot be estimated."""
        switches = (self.answerable, self.unanswered)
        return bool(self.verdict or self.verdict_source) or switches != (None, None)

    def without_standing(self) -> Self:
        """Only the filters whose result no label can change."""
        switches = dict.fromkeys(
            ("answerable", "unanswered", "maybe_retrieval_miss", "disputed", "contradicts_golden")
        )
        return self.replace(outcome=[], verdict=[], verdict_source=[], reason_code=[], **switches)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


REPEATABLE = frozenset(
    name for name, field in RunFilters.model_fields.items() if field.default_factory is list
)
PUBLIC_NAMES = tuple(field.alias or name for name, field in RunFilters.model_fields.items())


def parse_filters(query: Iterable[tuple[str, str]], zone: tzinfo = UTC) -> RunFilters:
    """Filters from the pairs of a query string. A time with no offset is read in `zone`."""
    fields: dict[str, Any] = {}
    for name, value in query:
        if name in REPEATABLE:
            fields.setdefault(name, []).append(value)
        elif name in ("from", "to") and value.strip():
            try:
                # No run lies outside these, and a page can show them in any zone.
                fields[name] = min(max(parse_instant(value, zone), EPOCH), END_OF_TIME)
            except ValueError as error:
                raise InvalidInputError.because(str(error), name) from None
        elif name in PUBLIC_NAMES:
            fields[name] = value
    return validated(RunFilters, fields)
