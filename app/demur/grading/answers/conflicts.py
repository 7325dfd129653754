"""Where a reply that seems to state a reference differs on a price, period or bound."""

import re

from demur.grading.answers.figures import Figure, FigureMatch, agreement
from demur.grading.answers.statement import Statement
from demur.grading.answers.terms import stem
from demur.grading.answers.units import MONEY, YEAR

_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= dict.fromkeys(("yearly", "annual", "annually", "annum"), "year")
_PERIOD_BEFORE = re.compile(rf"\b({'|'.join(_PERIODS)})\b[^\d,.;]*$")
_PERIOD_AFTER = re.compile(
    r"(?: (?!and|or)[a-z]+)??(?: an? | per | each | every | ?/ ?| (?=\w+ly\b))"
    rf"(hour|day|week|month|year|{'|'.join(_PERIODS)})\b"
)
_BOUND_BEFORE = re.compile(
    r"\b(?:(?P<lower>at least|over|above|(?:more|older|longer) than|minimum(?: of)?)"
    r"|at most|up to|under|below|(?:less|fewer|younger) than|maximum(?: of)?)(?: the age of)?[ -]$"
)
_BOUND_AFTER = re.compile(
    r"(?: old)? (?:or|and) (?:(?P<lower>over|above|more|older)|under|below|less|fewer|younger)\b"
)
_NEGATION = re.compile(r"\b(?:not|no|never|nobody)\b")
_FEE = stem("fee")
_REACH = 40


def find_conflict(reference: Statement, reply: Statement) -> str | None:
    """Why the reply cannot be called correct, if there is a reason."""
    for ours in reference.figures:
        if ours.denied or ours.unit == YEAR:
            continue
        same = [f for f in reply.figures if agreement(ours, f, []) == FigureMatch.SAME]
        expected = reference.quote(ours)
        if ours.unit.currency and not same:
            for figure in reply.figures:
                if figure.unit.currency not in (None, ours.unit.currency):
                    return f"The reply gives {reply.quote(figure)}, and not {expected}."
        if period := _period(ours, reference):
            periods = {_period(figure, reply) for figure in same}
            if periods and periods.isdisjoint({period, None}):
                return f"The reference gives {expected} per {period}, and the reply does not."
        is_lower = _is_lower_bound(ours, reference)
        if is_lower is not None and {_is_lower_bound(f, reply) for f in same} == {not is_lower}:
            bound = "lower" if is_lower else "upper"
            return f"The reference’s {bound} limit is {expected}, and the reply turns it round."
    return _other_price(reference, reply)


def _other_price(reference: Statement, reply: Statement) -> str | None:
    ours, theirs = _prices(reference), _prices(reply)
    we_waive, they_waive = any(map(_is_free, ours)), any(map(_is_free, theirs))
    if we_waive and all(map(_is_free, ours)) and not they_waive and _charges(reply):
        return "The reply speaks of a charge, and the reference has none."
    if they_waive and all(map(_is_free, theirs)) and not we_waive and _charges(reference):
        return "The reference speaks of a charge, and the reply has none."
    for price in ours:
        # A long explanation of a yes or no may rest on other figures.
        is_the_point = _is_free(price) or (reference.yes_or_no is not None and len(theirs) <= 2)
        agrees = any(agreement(price, other, []) == FigureMatch.SAME for other in theirs)
        if is_the_point and theirs and not agrees:
            return f"The reply gives {reply.quote(theirs[0])}, and not {reference.quote(price)}."
    return None


def _prices(statement: Statement) -> list[Figure]:
    meant = (figure for figure in statement.figures if not figure.denied)
    return [figure for figure in meant if figure.unit.dimension in ("money", "percent")]


def _is_free(price: Figure) -> bool:
    return price.readings == (0,) and price.unit.dimension == MONEY.dimension


def _charges(statement: Statement) -> bool:
    return any(_FEE in clause.terms and not clause.denied for clause in statement.clauses)


def _around(figure: Figure, statement: Statement) -> tuple[str, str]:
    before = statement.text[max(0, figure.start - _REACH) : figure.start]
    return before.lower(), statement.text[figure.end : figure.end + _REACH].lower()


def _period(figure: Figure, statement: Statement) -> str | None:
    before, after = _around(figure, statement)
    found = _PERIOD_AFTER.match(after) or _PERIOD_BEFORE.search(before)
    return _PERIODS.get(found[1], found[1]) if found else None


def _is_lower_bound(figure: Figure, statement: Statement) -> bool | None:
    """A negation reverses a bound: "under-18s cannot" is "at least 18"."""
    before, after = _around(figure, statement)
    found = _BOUND_BEFORE.search(before) or _BOUND_AFTER.match(after)
    if not found:
        return None
    clause = re.split("[,.;]", before)[-1] + " " + re.split("[,.;]", after)[0]
    return bool(found["lower"]) != bool(_NEGATION.search(clause))
