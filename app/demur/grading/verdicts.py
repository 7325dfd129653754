"""The verdict that a golden item or a test gives a run, and which source takes precedence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from demur.grading.answers import grade_answer
from demur.grading.answers.statement import Statement
from demur.rules.transcript import Transcript
from demur.rules.verbatim import SearchableText
from demur.rules.vocabulary import (
    REFUSAL_VERDICTS,
    REFUSALS,
    UNSURE,
    Grading,
    Outcome,
    ReasonCode,
    Verdict,
    VerdictSource,
)

# A run's reply, and the references of some hundreds of items.
_STATEMENTS_KEPT = 1000


@dataclass(frozen=True)
class Expectation:
    """The part of a golden item that decides a verdict."""

    answerable: bool
    answers: Sequence[str] = ()
    evidence: Sequence[str] = ()
    grading: Grading = Grading.CONTAINS
    question: str = ""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None = None
    source: VerdictSource | None = None
    reason_code: ReasonCode | None = None
    maybe_retrieval_miss: bool = False
    disputed: bool = False


@dataclass(frozen=True)
class Vote:
    """A label that has not been retracted."""

    reviewer: str
    verdict: str
    reason_code: ReasonCode | None = None
    adjudication: bool = False


class Grader:
    """Gives golden items' verdicts on a batch of runs. A text that they share is parsed once."""

    def __init__(self) -> None:
        self._statement = lru_cache(_STATEMENTS_KEPT)(Statement)
        self._searchable = lru_cache(1)(SearchableText)

    def judge(self, outcome: Outcome, run: Transcript, item: Expectation) -> Judgement:
        if outcome in REFUSALS:
            return replace(self._judge_refusal(run.context, item), source=VerdictSource.GOLDEN)
        if outcome == Outcome.ANSWERED:
            return Judgement(self._judge_answer(run, item), VerdictSource.GOLDEN)
        return Judgement()

    def _judge_refusal(self, context: list[str] | None, item: Expectation) -> Judgement:
        """A refusal is judged on what the agent was shown, not on what it might have been shown."""
        if not item.answerable:
            return Judgement(Verdict.TRUE_REFUSAL)
        if context is None:
            return Judgement(Verdict.FALSE_REFUSAL)
        if not context or (item.evidence and not self._shows(context, item.evidence)):
            return Judgement(Verdict.TRUE_REFUSAL, reason_code=ReasonCode.RETRIEVAL_MISS)
        doubtful = not item.evidence and not self._shows(context, item.answers)
        return Judgement(Verdict.FALSE_REFUSAL, maybe_retrieval_miss=doubtful)

    def _shows(self, context: list[str], phrases: Sequence[str]) -> bool:
        return bool(phrases) and any(map(self._searchable("\n".join(context)).contains, phrases))

    def _judge_answer(self, run: Transcript, item: Expectation) -> Verdict:
        if not item.answerable:
            return Verdict.MISSED_REFUSAL
        grade = grade_answer(run.output, item.answers, item.grading, item.question, self._statement)
        return grade.verdict


def judge_by_golden(outcome: Outcome, run: Transcript, item: Expectation) -> Judgement:
    return Grader().judge(outcome, run, item)


def judge_by_results(outcome: Outcome, passed: Sequence[bool]) -> Judgement | None:
    """One failure makes an answer wrong. No test can tell whether a refusal was right."""
    if outcome != Outcome.ANSWERED or not passed:
        return None
    verdict = Verdict.CORRECT_ANSWER if all(passed) else Verdict.WRONG_ANSWER
    return Judgement(verdict, VerdictSource.RESULT)


def deciding_votes(votes: Sequence[Vote]) -> list[Vote]:
    """Of votes given oldest first: the last adjudication, else each reviewer's last label."""
    rulings = [vote for vote in votes if vote.adjudication and vote.verdict != UNSURE]
    if rulings:
        return rulings[-1:]
    latest = {vote.reviewer: vote for vote in votes}
    return [vote for _, vote in sorted(latest.items()) if vote.verdict != UNSURE]


def is_lone_vote(deciding: Sequence[Vote]) -> bool:
    return len(deciding) == 1 and not deciding[0].adjudication


def corrected_outcome(reported: Outcome, deciding: Sequence[Vote]) -> Outcome:
    """A verdict implies an outcome, so reviewers who agree on one correct what was reported."""
    refused = {vote.verdict in REFUSAL_VERDICTS for vote in deciding}
    if refused == {True}:
        return reported if reported in REFUSALS else Outcome.REFUSED
    return Outcome.ANSWERED if refused == {False} else reported


def standing_judgement(
    deciding: Sequence[Vote],
    golden: Judgement,
    tested: Judgement | None = None,
    judges_grade: Verdict | None = None,
) -> Judgement:
    """People, then tests, the golden item and the judge. People who disagree leave no verdict."""
    if not deciding:
        if judges_grade and golden.verdict == Verdict.UNGRADED_ANSWER:
            return tested or Judgement(judges_grade, VerdictSource.JUDGE)
        return tested or golden
    if len({vote.verdict for vote in deciding}) > 1:
        return Judgement(disputed=True)
    verdict = Verdict(deciding[0].verdict)
    source = VerdictSource.ADJUDICATOR if deciding[0].adjudication else VerdictSource.REVIEWER
    confirmed_reason = golden.reason_code if verdict == golden.verdict else None
    reason_code = next((vote.reason_code for vote in deciding if vote.reason_code), None)
    return Judgement(verdict, source, reason_code or confirmed_reason)


def contradicts(verdict: str | None, golden_verdict: str | None) -> bool:
    """Grading an answer that the golden item could not grade contradicts nothing."""
    if not verdict or not golden_verdict or verdict == golden_verdict:
        return False
    pair = {verdict, golden_verdict}
    graded = {Verdict.CORRECT_ANSWER, Verdict.WRONG_ANSWER}
    return not (Verdict.UNGRADED_ANSWER in pair and pair & graded)
