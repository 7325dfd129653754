"""The grade of an answer against a golden item's references."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.rules.answers import contains_any, equals_any
from demur.rules.vocabulary import Grading, Verdict


@dataclass(frozen=True)
class Grade:
    verdict: Verdict


def grade_answer(
    output: str | None, references: Sequence[str], grading: Grading, question: str | None = None
) -> Grade:
    if output is None or not references or grading == Grading.NONE:
        return Grade(Verdict.UNGRADED_ANSWER)
    matches = equals_any if grading == Grading.EXACT else contains_any
    return Grade(Verdict.CORRECT_ANSWER if matches(output, references) else Verdict.WRONG_ANSWER)
