"""Combining the comparisons with each reference into one grade."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from demur.detection.prose import judge_text
from demur.grading.answers.comparison import ReferenceMatch, Support, compare
from demur.grading.answers.statement import Statement
from demur.rules.messages import without_reasoning
from demur.rules.verbatim import contains_any, equals_any
from demur.rules.vocabulary import Grading, Outcome, Verdict

# Grading holds the write lock, so only this many characters are read closely.
_LONGEST_REPLY = 8000
_LONGEST_QUESTION = 1000
_LONGEST_REFERENCES = 2500
_MOST_REFERENCES = 100
_MOST_PAIRS_OF_FIGURES = 3000
# Each of the other references costs a search of the whole reply.
_MOST_SEARCHED = 200
_LONGEST_REFUSAL = 400

_PUNCTUATION = re.compile(r"""[\s.,;:!?…'"“”‘’()\[\]_/*–—。、-]*""")
_VERDICTS = {Support.STATED: Verdict.CORRECT_ANSWER, Support.CONTRADICTED: Verdict.WRONG_ANSWER}


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    # It may quote the reply, so it is shown and never stored.
    explanation: str


def grade_answer(
    output: str | None,
    references: Sequence[str],
    grading: Grading,
    question: str = "",
    parse: Callable[[str], Statement] = Statement,
) -> Grade:
    """A caller that grades the same texts many times passes a `parse` that remembers them."""
    if grading == Grading.NONE:
        return _ungraded("The item does not check what an answer says.")
    if not references:
        return _ungraded("The item has no reference answer.")
    if output is None:
        return _ungraded("No reply was recorded.")
    if grading == Grading.EXACT:
        if equals_any(output, references):
            return Grade(Verdict.CORRECT_ANSWER, "The reply equals a reference.")
        return Grade(Verdict.WRONG_ANSWER, "The item wants a reply that equals a reference.")
    if grading == Grading.VERBATIM:
        if contains_any(output, references):
            return Grade(Verdict.CORRECT_ANSWER, "The reply has a reference word for word.")
        return Grade(Verdict.WRONG_ANSWER, "The item wants a reference word for word.")
    return _grade_by_facts(output, references, question, parse)


def _grade_by_facts(
    output: str, references: Sequence[str], question: str, parse: Callable[[str], Statement]
) -> Grade:
    references = [each for each in references if not _PUNCTUATION.fullmatch(each)]
    if not references:
        return _ungraded("The reference is only punctuation.")
    said = without_reasoning(output)
    reply, asked = parse(_head_and_tail(said, _LONGEST_REPLY)), parse(question[:_LONGEST_QUESTION])
    # Most right answers quote a reference. Trying that one first avoids parsing the others.
    lowered = reply.written.lower()
    references.sort(key=lambda reference: reference.lower() not in lowered)
    comparisons = []
    for reference in _within_budget(map(parse, references), reply):
        comparisons.append(compare(reference, reply, asked))
        if comparisons[-1].result == Support.STATED:
            return _graded(comparisons[-1])
    unread = references if len(said) > _LONGEST_REPLY else references[len(comparisons) :]
    if not unread:
        best = min(comparisons, key=lambda comparison: comparison.result)
        if best.result == Support.ABSENT and _only_declines(said, question):
            return Grade(Verdict.WRONG_ANSWER, "The reply declines, and has none of the reference.")
        return _graded(best)
    if contains_any(said, unread[:_MOST_SEARCHED]):
        return Grade(Verdict.CORRECT_ANSWER, "The reply has a reference word for word.")
    return _ungraded("The reply or the references are too long to compare in full.")


def _within_budget(references: Iterable[Statement], reply: Statement) -> Iterator[Statement]:
    """The first references, for as long as comparing them stays cheap."""
    length = pairs = 0
    for reference in islice(references, _MOST_REFERENCES):
        if (length := length + len(reference.written)) > _LONGEST_REFERENCES:
            return
        if figures := len(reference.figures) + len(reference.dates):
            pairs += figures * (len(reply.figures) + len(reply.dates))
        if pairs > _MOST_PAIRS_OF_FIGURES:
            return
        yield reference


def _only_declines(said: str, question: str) -> bool:
    """A long reply may apologise and go on to answer in other words."""
    return len(said) <= _LONGEST_REFUSAL and judge_text(said, question).outcome == Outcome.REFUSED


def _head_and_tail(text: str, length: int) -> str:
    """A long reply gives its answer first or last. Cut at spaces, so as to split no number."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2].rpartition(' ')[0]}\n{text[-length // 2 :].partition(' ')[2]}"


def _graded(comparison: ReferenceMatch) -> Grade:
    return Grade(_VERDICTS.get(comparison.result, Verdict.UNGRADED_ANSWER), comparison.explanation)


def _ungraded(explanation: str) -> Grade:
    return Grade(Verdict.UNGRADED_ANSWER, explanation)
