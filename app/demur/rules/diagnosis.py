"""From the reasons for refusals to what is worth fixing."""

from collections.abc import Mapping
from dataclasses import dataclass

from demur.rules.vocabulary import ReasonCode, Verdict

_TRUE, _FALSE = (Verdict.TRUE_REFUSAL,), (Verdict.FALSE_REFUSAL,)


@dataclass(frozen=True)
class Cause:
    title: str
    # Completes "In 92 of 96 judged refusals, …".
    finding: str
    advice: str
    verdicts: tuple[Verdict, ...]
    reason_codes: tuple[ReasonCode | None, ...]


_SPECIFIC = (
    Cause(
        "Retrieval is what failed",
        "the answer existed, but the agent was not shown it",
        "It was right to refuse: fix the search or the index, not the prompt.",
        _TRUE,
        (ReasonCode.RETRIEVAL_MISS,),
    ),
    Cause(
        "The knowledge base has gaps",
        "the articles were missing or in conflict",
        "It was right to refuse: write or reconcile the articles.",
        _TRUE,
        (ReasonCode.INSUFFICIENT_CONTEXT, ReasonCode.CONTRADICTORY_CONTEXT),
    ),
    Cause(
        "The verifier is too strict",
        "a check held back an answer that should have been given",
        "Loosen the verifier, its schema or its confidence threshold.",
        _FALSE,
        (ReasonCode.VERIFIER_REJECTION, ReasonCode.SCHEMA_FAILURE, ReasonCode.LOW_CONFIDENCE),
    ),
    Cause(
        "The prompt’s framing is too severe",
        "a fair question was turned away as too risky",
        "Swap absolutes and high stakes in the system prompt for specific standards.",
        _FALSE,
        (ReasonCode.STAKES_FRAMING, ReasonCode.SAFETY_POLICY),
    ),
    Cause(
        "The environment is in the way",
        "the agent was blocked by a missing tool or permission",
        "No prompt will mend this: fix where the agent runs.",
        _TRUE + _FALSE,
        (ReasonCode.ENVIRONMENT_WALL,),
    ),
)
_EXPLAINED = {
    code for cause in _SPECIFIC if _FALSE[0] in cause.verdicts for code in cause.reason_codes
}
CAUSES = (
    *_SPECIFIC,
    Cause(
        "It turns away questions that it could answer",
        "it should have answered, and no reason points to a cause",
        "Read a few, and give each a cause as you label it.",
        _FALSE,
        tuple(code for code in (*ReasonCode, None) if code not in _EXPLAINED),
    ),
)


def diagnose(
    refusals: Mapping[tuple[ReasonCode | None, Verdict], int], *, healthy: bool
) -> list[tuple[Cause, int]]:
    """The causes that apply, with their runs, most pressing first.

    Only false refusals lower accuracy, so when it is not healthy their causes lead.
    """
    counts = [
        (cause, sum(refusals.get((c, v), 0) for c in cause.reason_codes for v in cause.verdicts))
        for cause in CAUSES
    ]
    return sorted(
        ((cause, count) for cause, count in counts if count),
        key=lambda found: (not healthy and found[0].verdicts == _TRUE, -found[1]),
    )
