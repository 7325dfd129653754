"""Choosing the golden item that grades a run."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from demur.grading.verdicts import Expectation, Judgement, judge_by_golden
from demur.rules.redaction import Redactor
from demur.rules.text import fold, fold_context, question_key
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import Match, Outcome, Verdict


@dataclass(frozen=True)
class Candidate:
    """A golden item as it was during one period."""

    item_id: int
    set_name: str
    external_id: str
    question: str
    context: str | list[str] | None
    expectation: Expectation
    effective_from: datetime | None = None
    effective_to: datetime | None = None
    wordings: Sequence[str] = ()

    def has_words(self, question: str) -> bool:
        """Whether this version was written with that question, as its own or as a wording."""
        return question_key(question) in map(question_key, (self.question, *self.wordings))

    def in_effect(self, at: datetime) -> bool:
        begun = self.effective_from is None or self.effective_from <= at
        return begun and (self.effective_to is None or at < self.effective_to)


@dataclass(frozen=True)
class GoldenMatch:
    match: Match | None = None
    item: Candidate | None = None
    judgement: Judgement = field(default_factory=Judgement)
    # What its reply, if it has one, can be graded against: the answers of every item that fits.
    references: Sequence[str] = ()

    @property
    def is_ungraded(self) -> bool:
        return self.judgement.verdict == Verdict.UNGRADED_ANSWER


def choose_match(
    found_by: Match,
    candidates: Sequence[Candidate],
    outcome: Outcome,
    run: Transcript,
    started_at: datetime,
) -> GoldenMatch:
    """Narrow the candidates to one verdict. The order in which they are given never matters."""
    current = [candidate for candidate in candidates if candidate.in_effect(started_at)]
    if not current:
        return GoldenMatch(Match.NOT_IN_EFFECT)
    if found_by != Match.BY_QUESTION and run.input and len(current) > 1:
        current = [item for item in current if item.has_words(run.input)] or current
    remaining = sorted(_narrow(current, run), key=lambda item: (item.set_name, item.external_id))
    judgements = [judge_by_golden(outcome, run, item.expectation) for item in remaining]
    opinions = {
        (item.expectation.answerable, judgement.verdict)
        for item, judgement in zip(remaining, judgements, strict=True)
    }
    if len(opinions) > 1:
        return GoldenMatch(Match.AMBIGUOUS)
    references = sorted({answer for item in remaining for answer in item.expectation.answers})
    return GoldenMatch(found_by, remaining[0], judgements[0], references if run.output else ())


def as_redacted(candidate: Candidate, redactor: Redactor, run: Transcript) -> Candidate:
    """Also accept redacted references, so that redaction cannot make an answer wrong."""

    def widened(references: Sequence[str], text: str) -> list[str]:
        masked = (fold(m) for r in references if (m := redactor.text(r)) != r)
        return [*references, *(each for each in masked if each in fold(text))]

    expected = candidate.expectation
    answers = widened(expected.answers, " ".join([run.output or "", *(run.context or ())]))
    evidence = widened(expected.evidence, " ".join(run.context or ()))
    return replace(candidate, expectation=replace(expected, answers=answers, evidence=evidence))


def _narrow(candidates: list[Candidate], run: Transcript) -> list[Candidate]:
    if len(candidates) == 1 or not run.context:
        return candidates
    shown = fold_context(run.context)
    contexts = [(item, fold_context(item.context)) for item in candidates]
    return (
        [item for item, context in contexts if context == shown]
        or [item for item, context in contexts if context and context in shown]
        or [item for item, context in contexts if not context]
        or candidates
    )


def reference_digest(golden_match: GoldenMatch) -> str | None:
    """A hash of the question and answers that the judge would grade against, if any."""
    if not (golden_match.is_ungraded and golden_match.item and golden_match.references):
        return None
    reference = json.dumps([golden_match.item.question, *golden_match.references])
    return hashlib.sha256(reference.encode()).hexdigest()
