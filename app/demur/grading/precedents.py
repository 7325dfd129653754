"""Holding a golden item to what reviewers said of earlier runs with the same question.

An item that is made from a label knows less than the reviewer did. With no evidence it cannot tell
a retrieval miss from a false refusal, and would blame the model for every repeat.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from demur.grading.verdicts import Expectation, Judgement, contradicts, judge_by_golden
from demur.rules.text import fold
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import (
    REFUSAL_VERDICTS,
    REFUSALS,
    Outcome,
    ReasonCode,
    Verdict,
    VerdictSource,
)


@dataclass(frozen=True)
class Precedent:
    """A run whose verdict is a reviewer's."""

    run: Transcript
    started_at: datetime
    # As reported, since that is how a repeat arrives.
    outcome: Outcome
    verdict: Verdict
    reason_code: ReasonCode | None


def judge_by_precedent(
    by_item: Judgement,
    outcome: Outcome,
    run: Transcript,
    item: Expectation,
    precedents: Sequence[Precedent],
) -> Judgement:
    """The item's verdict, a reviewer's on the same passages, or none. The latest comes last."""
    if not by_item.verdict:
        return by_item
    is_refusal = outcome in REFUSALS
    refusals = []
    for each in precedents:
        if (each.outcome in REFUSALS) != is_refusal:
            continue
        if is_refusal and each.verdict in REFUSAL_VERDICTS:
            refusals.append(each)
        # A label on an answer, or one that corrected the outcome, is about the reply's words.
        elif _reply(each.run) == _reply(run) and contradicts(each.verdict, by_item.verdict):
            return Judgement()
    return _judge_refusal(by_item, run, item, refusals)


def _judge_refusal(
    by_item: Judgement, run: Transcript, item: Expectation, refusals: Sequence[Precedent]
) -> Judgement:
    shown = _passages(run)
    if shown is not None and (same := [p for p in refusals if _passages(p.run) == shown]):
        if len({each.verdict for each in same}) > 1:
            return Judgement()
        if same[-1].verdict == by_item.verdict:
            return by_item
        return Judgement(same[-1].verdict, VerdictSource.GOLDEN, same[-1].reason_code)
    is_a_guess = by_item.maybe_retrieval_miss or shown is None
    was_overruled = is_a_guess and any(
        each.verdict != judge_by_golden(each.outcome, each.run, item).verdict for each in refusals
    )
    return Judgement() if was_overruled else by_item


def _passages(run: Transcript) -> frozenset[str] | None:
    return None if run.context is None else frozenset(map(fold, run.context))


def _reply(run: Transcript) -> str:
    return fold(run.output or "")
