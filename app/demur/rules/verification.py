"""The verification gate's enums, and the decision that follows from its checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from demur.rules.vocabulary import ReasonCode


class GateCheck(StrEnum):
    """In the order in which they run: cheapest first."""

    SCHEMA = "schema"
    CONFIDENCE = "confidence"
    TOOLS = "tools"
    GROUNDING = "grounding"
    ENTAILMENT = "entailment"
    REASONING = "reasoning"


class CheckOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIPPED = "skipped"
    ERROR = "error"


class Stage(StrEnum):
    """Where in the funnel a call ended."""

    ACCEPTED_AT_ONCE = "accepted_at_once"
    ACCEPTED_ON_RETRY = "accepted_on_retry"
    REFUSED = "refused"
    ERROR = "error"


@dataclass(frozen=True)
class CheckResult:
    name: GateCheck
    result: CheckOutcome
    detail: str
    latency_ms: float = 0
    tokens: int = 0


_REASON_CODES = {
    GateCheck.SCHEMA: ReasonCode.SCHEMA_FAILURE,
    GateCheck.CONFIDENCE: ReasonCode.LOW_CONFIDENCE,
}
_REMEDIES = {
    GateCheck.SCHEMA: "Reply with nothing but JSON that fits the schema.",
    GateCheck.CONFIDENCE: "Read the context again, and give only what you are sure of.",
    GateCheck.TOOLS: "Report the tool results as they are.",
    GateCheck.GROUNDING: "Use only the numbers, dates, names and quotations that you were given.",
    GateCheck.ENTAILMENT: "State only what the context supports.",
    GateCheck.REASONING: "Reason step by step, and give the answer that the steps lead to.",
}


def stopped_by(results: Iterable[CheckResult]) -> CheckResult | None:
    """A check that could not finish stops a draft too: the gate fails closed."""
    stopping = (CheckOutcome.FAIL, CheckOutcome.ERROR)
    return next((check for check in results if check.result in stopping), None)


def stage_of(stop: CheckResult | None, attempt: int) -> Stage:
    if stop is None:
        return Stage.ACCEPTED_AT_ONCE if attempt == 1 else Stage.ACCEPTED_ON_RETRY
    return Stage.ERROR if stop.result == CheckOutcome.ERROR else Stage.REFUSED


def reason(stop: CheckResult) -> str:
    what = "could not finish" if stop.result == CheckOutcome.ERROR else "failed"
    return f"The {stop.name} check {what}. {stop.detail}"


def reason_code(stop: CheckResult) -> ReasonCode:
    return _REASON_CODES.get(stop.name, ReasonCode.VERIFIER_REJECTION)


def instruction(stop: CheckResult) -> str:
    """The message that tells the agent's model how to correct its draft."""
    if stop.result == CheckOutcome.ERROR:
        return f"Your draft was not verified: the {stop.name} check could not finish. Answer again."
    return f"Your draft was held back. {reason(stop)} {_REMEDIES[stop.name]} If you cannot, say so."
