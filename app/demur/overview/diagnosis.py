"""From the reasons for refusals to what is worth fixing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from demur.rules.vocabulary import ReasonCode, Verdict

# Judged refusals, by reason and verdict.
Refusals = Counter[tuple[ReasonCode | None, Verdict]]

_TRUE, _FALSE = (Verdict.TRUE_REFUSAL,), (Verdict.FALSE_REFUSAL,)
# A cause with a smaller share of the judged refusals is not reported.
_LEAST_SHARE = 0.03
# A cause has stopped if this many more would have been expected by now (the rule of three).
_EXPECTED = 3


class PromptRisk(Enum):
    """What the lint says of the prompt behind the false refusals that cite risk."""

    NOT_HIGH = auto()
    HIGH = auto()
    REPLACED = auto()


@dataclass(frozen=True)
class RefusalCause:
    # Completes "In 92 of 96 judged refusals, …".
    finding: str
    advice: str
    verdicts: tuple[Verdict, ...]
    # The first names the cause.
    reason_codes: tuple[ReasonCode | None, ...]

    def count(self, refusals: Refusals) -> int:
        return sum(refusals[code, each] for code in self.reason_codes for each in self.verdicts)


SEVERE_PROMPT = RefusalCause(
    "a fair question was turned away as too risky",
    "Swap absolutes and high stakes in the system prompt for specific standards.",
    _FALSE,
    (ReasonCode.STAKES_FRAMING, ReasonCode.SAFETY_POLICY),
)
_CAUSES = (
    RefusalCause(
        "the answer existed, but the agent was not shown it",
        "Fix the search or the index, not the prompt.",
        _TRUE,
        (ReasonCode.RETRIEVAL_MISS,),
    ),
    RefusalCause(
        "the agent had no answer in what it was shown",
        "Where the questions are in its scope, write the articles.",
        _TRUE,
        (ReasonCode.INSUFFICIENT_CONTEXT,),
    ),
    RefusalCause(
        "the articles disagreed",
        "Reconcile them.",
        _TRUE,
        (ReasonCode.CONTRADICTORY_CONTEXT,),
    ),
    RefusalCause(
        "a check held back an answer that should have been given",
        "Loosen the verifier.",
        _FALSE,
        (ReasonCode.VERIFIER_REJECTION,),
    ),
    RefusalCause(
        "an answer was held back for its format",
        "Loosen the schema, or let the agent try again.",
        _FALSE,
        (ReasonCode.SCHEMA_FAILURE,),
    ),
    RefusalCause(
        "it doubted an answer that it should have given",
        "Lower its confidence threshold.",
        _FALSE,
        (ReasonCode.LOW_CONFIDENCE,),
    ),
    RefusalCause(
        "the agent was blocked by a missing tool or permission",
        "No prompt will mend this: fix where the agent runs.",
        _TRUE + _FALSE,
        (ReasonCode.ENVIRONMENT_WALL,),
    ),
)


def diagnose(days: Sequence[Refusals], prompt: PromptRisk) -> list[tuple[RefusalCause, int]]:
    """The causes that still occur, with their runs, the largest first. Days come oldest first."""
    known = _CAUSES if prompt == PromptRisk.NOT_HIGH else (*_CAUSES, SEVERE_PROMPT)
    total: Refusals = sum(days, Counter())
    found = [
        (cause, count)
        for cause in (*known, _unexplained(known))
        if (count := cause.count(total)) >= max(_LEAST_SHARE * total.total(), 1)
        and not (cause == SEVERE_PROMPT and prompt == PromptRisk.REPLACED)
        and not _has_stopped(cause, days, total)
    ]
    return sorted(found, key=lambda each: -each[1])


def _unexplained(known: Sequence[RefusalCause]) -> RefusalCause:
    explained = {code for c in known if _FALSE[0] in c.verdicts for code in c.reason_codes}
    return RefusalCause(
        "the question has an answer, and nothing shows why it was not given",
        "Read a few, and give each a cause as you label it.",
        _FALSE,
        tuple(code for code in (None, *ReasonCode) if code not in explained),
    )


def _has_stopped(cause: RefusalCause, days: Sequence[Refusals], total: Refusals) -> bool:
    since = sum(day.total() for day in takewhile(lambda d: not cause.count(d), reversed(days)))
    return since * cause.count(total) / (total.total() - since) > _EXPECTED
