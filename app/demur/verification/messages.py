"""What the gate is sent, and what it replies."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from demur.rules import verification
from demur.rules.fields import Text
from demur.rules.verification import CheckOutcome, CheckResult, GateCheck
from demur.rules.vocabulary import ReasonCode

# The gate decides these, so what a caller sends under their names is not kept.
_DECIDED = ("output", "answer", "outcome", "status", "reason", "reason_code")


def _filled(value: object) -> object:
    if isinstance(value, str) and not value.strip():
        raise ValueError("must not be blank")
    return value


def _as_json(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _a_schema(value: object) -> object:
    if not isinstance(value, dict | bool):
        raise ValueError("must be a JSON Schema: an object, or true or false")
    return value


_Filled = Annotated[Text, BeforeValidator(_filled)]


class Submission(BaseModel):
    """A draft to verify. Any field of a run may be sent with it."""

    model_config = ConfigDict(extra="allow")

    question: _Filled = Field(validation_alias=AliasChoices("question", "input"))
    draft: Annotated[_Filled, BeforeValidator(_as_json)]
    json_schema: Annotated[dict[str, Any] | bool, BeforeValidator(_a_schema)] | None = Field(
        None, alias="schema", description="The draft must be JSON that fits it."
    )
    reasoning: Text | None = Field(None, description="How the agent came to the draft.")
    min_confidence: float | None = Field(None, ge=0, le=1, strict=True)

    def run_fields(self) -> dict[str, Any]:
        sent = self.model_dump(by_alias=True, exclude_none=True, exclude={"question", *_DECIDED})
        return sent | {"input": self.question}

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.run_fields(), sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class CheckView:
    name: GateCheck
    result: CheckOutcome
    detail: str


@dataclass(frozen=True)
class Retry:
    temperature: int
    instruction: str


@dataclass(frozen=True)
class Decision:
    status: Literal["success", "refused"]
    answer: str | None
    reason: str | None
    reason_code: ReasonCode | None
    checks: list[CheckView]
    retry: Retry | None
    run_id: str

    @classmethod
    def of(cls, run_id: str, draft: str, results: Sequence[CheckResult], may_retry: bool) -> Self:
        checks = [CheckView(each.name, each.result, each.detail) for each in results]
        if (stop := verification.stopped_by(results)) is None:
            return cls("success", draft, None, None, checks, None, run_id)
        reason, code = verification.reason(stop), verification.reason_code(stop)
        retry = Retry(0, verification.instruction(stop)) if may_retry else None
        return cls("refused", None, reason, code, checks, retry, run_id)
