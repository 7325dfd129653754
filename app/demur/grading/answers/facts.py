"""Which of a reference's figures and dates a reply gives."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.grading.answers.figures import Figure, FigureMatch, agreement, scales_in
from demur.grading.answers.statement import Statement
from demur.grading.answers.units import MONEY, YEAR
from demur.rules.dates import Date, Day

Fact = Figure | Date

_FISCAL_YEAR = re.compile(r"\bFY ?(19|20)?(\d\d)\b")


@dataclass(frozen=True)
class Check:
    expected: Fact
    agreement: FigureMatch
    # The reply's closest match.
    given: Fact | None = None
    # Every other figure or date of its kind in the reply.
    rivals: Sequence[Fact] = ()


def check_facts(reference: Statement, reply: Statement, question: Statement) -> list[Check]:
    """Figures and dates in the question count neither as the answer nor as a different answer."""
    expected = _facts(reference)
    if not expected:
        return []
    asked, scales = {_value(fact) for fact in _facts(question)}, scales_in(question.text)
    given = {_value(fact): fact for fact in _facts(reply)}
    asked |= {((int(f"{c or 20}{yy}"),), YEAR) for c, yy in _FISCAL_YEAR.findall(question.text)}
    # "Is it free?" asks for the price, and does not give it.
    asked.discard(((0,), MONEY))
    new = [fact for fact in expected if _value(fact) not in asked]

    def check(fact: Fact) -> Check:
        found = defaultdict(list)
        for value, other in given.items():
            result = agree(fact, other, scales)
            if result == FigureMatch.SAME or value not in asked:
                found[result].append(other)
        best = min(found, default=FigureMatch.UNRELATED)
        return Check(fact, best, next(iter(found[best]), None), found[FigureMatch.DIFFERENT])

    return [check(fact) for fact in (new if new or reference.content_words else expected)]


def _facts(statement: Statement) -> list[Fact]:
    return [*statement.dates, *(figure for figure in statement.figures if not figure.denied)]


def _value(fact: Fact) -> object:
    return (fact.readings, fact.unit) if isinstance(fact, Figure) else fact.readings


def agree(expected: Fact, given: Fact, scales: list[float]) -> FigureMatch:
    if isinstance(expected, Figure) and isinstance(given, Figure):
        return agreement(expected, given, scales)
    pairs = ((ours, theirs) for ours in _days(expected) for theirs in _days(given))
    return min((_agree_on_day(*pair) for pair in pairs), default=FigureMatch.UNRELATED)


def _days(fact: Fact) -> Iterator[tuple[int | None, ...] | Day]:
    if isinstance(fact, Date):
        yield from fact.readings
    elif fact.unit == YEAR:
        yield (int(fact.readings[0]), None, None)


def _agree_on_day(expected: tuple[int | None, ...], given: tuple[int | None, ...]) -> FigureMatch:
    parts = [(ours, theirs) for ours, theirs in zip(expected, given, strict=True) if ours]
    if all(theirs is None for _, theirs in parts):
        return FigureMatch.UNRELATED
    if any(theirs not in (ours, None) for ours, theirs in parts):
        return FigureMatch.DIFFERENT
    return FigureMatch.SAME if all(theirs for _, theirs in parts) else FigureMatch.CLOSE
