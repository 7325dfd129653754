"""Choosing the golden item that grades a run."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from demur.grading.verdicts import Expectation, Grader, Judgement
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

    @cached_property
    def question_keys(self) -> set[int]:
        """Of the questions that this version was written with: its own, and its wordings."""
        return set(map(question_key, (self.question, *self.wordings)))

    @cached_property
    def folded_context(self) -> str:
        return fold_context(self.context)

    @cached_property
    def long_words(self) -> set[str]:
        """A text that holds its context has these. The first and last may be parts of its words."""
        return set(sorted(self.folded_context.split()[1:-1], key=len)[-3:])

    def has_words(self, question: str) -> bool:
        return question_key(question) in self.question_keys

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
    grader: Grader,
    redactor: Redactor,
) -> GoldenMatch:
    """Narrow the candidates to one verdict. The order in which they are given never matters."""
    current = [candidate for candidate in candidates if candidate.in_effect(started_at)]
    if not current:
        return GoldenMatch(Match.NOT_IN_EFFECT)
    if found_by != Match.BY_QUESTION and run.input and len(current) > 1:
        asked = question_key(run.input)
        current = [item for item in current if asked in item.question_keys] or current
    remaining = sorted(_narrow(current, run), key=lambda item: (item.set_name, item.external_id))
    if redactor:
        remaining = [as_redacted(item, redactor, run) for item in remaining]
    first = remaining[0]
    judgement = grader.judge(outcome, run, first.expectation)
    if any(item.expectation.answerable != first.expectation.answerable for item in remaining):
        return GoldenMatch(Match.AMBIGUOUS)
    others = (item.expectation for item in remaining if item.expectation != first.expectation)
    if any(grader.judge(outcome, run, each).verdict != judgement.verdict for each in others):
        return GoldenMatch(Match.AMBIGUOUS)
    references = sorted({answer for item in remaining for answer in item.expectation.answers})
    return GoldenMatch(found_by, first, judgement, references if run.output else ())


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
    return (
        [item for item in candidates if item.folded_context == shown]
        or _contained_in(shown, candidates)
        or [item for item in candidates if not item.folded_context]
        or candidates
    )


def _contained_in(shown: str, candidates: list[Candidate]) -> list[Candidate]:
    words = set(shown.split())
    likely = (item for item in candidates if item.folded_context and item.long_words <= words)
    return [item for item in likely if item.folded_context in shown]


def reference_digest(golden_match: GoldenMatch) -> str | None:
    """A hash of the question and answers that the judge would grade against, if any."""
    if not (golden_match.is_ungraded and golden_match.item and golden_match.references):
        return None
    reference = json.dumps([golden_match.item.question, *golden_match.references])
    return hashlib.sha256(reference.encode()).hexdigest()
