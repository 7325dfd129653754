"""Whether a reply states one reference, plainly gives something else, or leaves it open."""

import re
from dataclasses import dataclass
from enum import IntEnum

from demur.grading.answers.conflicts import find_conflict
from demur.grading.answers.facts import Check, Fact, agree, check_facts
from demur.grading.answers.figures import Figure, FigureMatch
from demur.grading.answers.polarity import counterparts, is_opposed, yes_or_no
from demur.grading.answers.proper_names import (
    find_namesake,
    find_new_name,
    has_name,
    has_part,
    is_a_name,
)
from demur.grading.answers.statement import Statement, quoted
from demur.grading.answers.terms import NEGATIONS, stem
from demur.grading.answers.units import NO_UNIT, YEAR
from demur.rules.names import plain

# A reference with more content words than this, and not a name, is a sentence.
_LONGEST_PHRASE = 3
# The share of a reference's words that a reply needs: with no figures, and with them.
_MOST_WORDS = 0.7
_SOME_WORDS = 0.3
# A reference that answers "which" or "why" has more filler words, so fewer are needed.
_HALF_THE_WORDS = 0.5
# With more content words than this, a text makes several points.
_LONGEST_BRIEF = 25
_ASKS_WHEN = re.compile(r"\b(?:when|year|date)\b|^$", re.IGNORECASE)
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|where|which|name)\b", re.IGNORECASE)
_ASKS_FOR_A_FIGURE = re.compile(r"\bhow (?:long|much|many|soon|often|old)\b|^when\b", re.IGNORECASE)
_OTHER_WORDS = "The reply is worded too differently from the reference to tell."
_ASKS_WHICH_OR_WHY = re.compile(r"^(?:which|who|why|what (?:drove|caused))\b|, which\b", re.I)
# An email or web address, whose words count only together.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+(?:@[\w.-]+|\.[a-z]{2,3}/[\w/-]+)")
_ASIDE = re.compile(r" \([^()]*\)")
_CONDITION = re.compile(r"\b(?:but|only|if|unless|except|provided|as long as)\b", re.IGNORECASE)
_ASKS_FOR_STEPS_OR_REASONS = re.compile(r"\W*(?:how|why|can|do|does|is|are|will)\b", re.IGNORECASE)


class Support(IntEnum):
    """With several references, the result that is listed first here decides."""

    STATED = 0
    IN_DOUBT = 1
    CONTRADICTED = 2
    # A short phrase of which the reply has no word.
    ABSENT = 3


@dataclass(frozen=True)
class ReferenceMatch:
    result: Support
    explanation: str


def compare(reference: Statement, reply: Statement, question: Statement) -> ReferenceMatch:
    found = _compare_with_or_without_aside(reference, reply, question)
    if found.result == Support.STATED and (conflict := find_conflict(reference, reply)):
        return _in_doubt(conflict)
    return found


def _compare_with_or_without_aside(
    reference: Statement, reply: Statement, question: Statement
) -> ReferenceMatch:
    found = _compare(reference, reply, question)
    main = _ASIDE.sub("", reference.written)
    if found.result == Support.STATED or main == reference.written or not main.strip():
        return found
    # Text in brackets is optional, but a reply that has only that text is not wrong.
    shorter = Statement(main)
    without_aside = _compare(shorter, reply, question)
    has_aside = (_own_terms(reference, question) - shorter.terms) & reply.terms
    return found if has_aside and without_aside.result != Support.STATED else without_aside


def _compare(reference: Statement, reply: Statement, question: Statement) -> ReferenceMatch:
    if not reference.words:
        has_symbol = _has_phrase(reference, reply)
        return _stated(reference) if has_symbol else _absent(reference)
    if reference.yes_or_no is not None and reply.yes_or_no not in (None, reference.yes_or_no):
        if _CONDITION.search(reply.text.partition(". ")[0]):
            return _in_doubt("The reply’s yes or no differs, but comes with a condition.")
        theirs, ours = ("no", "yes") if reference.yes_or_no else ("yes", "no")
        return ReferenceMatch(
            Support.CONTRADICTED, f"The reply says {theirs}, and the reference {ours}."
        )
    if reference.yes_or_no is not None and len(reference.words) == 1:
        if reference.yes_or_no != yes_or_no(reply, question):
            return _in_doubt("The reply does not open with a yes or a no.")
        return _stated(reference)
    for address in _ADDRESS.findall(reference.text):
        if not reply.searchable.contains(address):
            return _in_doubt(f"The reply does not give {quoted(address)}.")
    has_figure = bool(reference.figures or reference.dates)
    is_short = len(reference.content_words) + has_figure <= _LONGEST_PHRASE or is_a_name(reference)
    if is_short and reference.yes_or_no is None:
        return _compare_phrase(reference, reply, question)
    return _compare_sentence(reference, reply, question)


def _compare_phrase(reference: Statement, reply: Statement, question: Statement) -> ReferenceMatch:
    if reference.content_words and _has_phrase(reference, reply):
        return _denial(reference, reply) or _stated(reference)
    checks = check_facts(reference, reply, question)
    is_a_name_wanted = is_a_name(reference) and _ASKS_FOR_A_NAME.search(question.text)
    if checks and not (is_a_name_wanted and _own_terms(reference, question)):
        return _compare_figures(reference, reply, question, checks)
    if not reference.content_words:
        return _stated(reference) if _has_phrase(reference, reply) else _absent(reference)
    wanted = _own_terms(reference, question) or {stem(word) for word in reference.content_words}
    if _all_agree(checks) and (wanted <= reply.terms or has_name(reference, reply, question)):
        return _denial(reference, reply) or _stated(reference)
    if namesake := find_namesake(reference, reply):
        return _contradicted(quoted(namesake), quoted(reference.written))
    if has_part(reference, reply, wanted):
        return _in_doubt(f"The reply has only part of {quoted(reference.written)}.")
    return _compare_names(reference, reply, question)


def _compare_names(reference: Statement, reply: Statement, question: Statement) -> ReferenceMatch:
    """The reply has nothing of the reference. That is wrong if both name something."""
    wants_a_name = (
        is_a_name(reference)
        or (find_new_name(reference, question) and _ASKS_FOR_A_NAME.search(question.text))
        or (reference.text[0].isupper() and "who" in question.terms)
    )
    is_open = _ASKS_FOR_STEPS_OR_REASONS.match(question.text)
    if wants_a_name and not is_open and (rival := find_new_name(reply, question)):
        return _contradicted(quoted(rival), quoted(reference.written))
    return _absent(reference)


def _compare_figures(
    reference: Statement, reply: Statement, question: Statement, checks: list[Check]
) -> ReferenceMatch:
    if _all_agree(checks):
        if is_a_name(reference) and not _own_terms(reference, question) <= reply.terms:
            return _in_doubt(f"The reply has only part of {quoted(reference.written)}.")
        return _denial(reference, reply) or _misplaced(reference, reply) or _stated(reference)
    if _has_digits(reference, reply):
        return _stated(reference)
    # Only a name, such as "Christmas Day", could give a date without a digit.
    is_a_date = not reference.content_words and all(_is_a_date(c.expected) for c in checks)
    if is_a_date and not (re.search(r"\d", reply.text) or find_new_name(reply, question)):
        return _contradicted("no date", quoted(reference.written))
    return _other_figure(reference, reply, checks) or _missing_figure(reference, checks)


def _compare_sentence(
    reference: Statement, reply: Statement, question: Statement
) -> ReferenceMatch:
    if _has_phrase(reference, reply):
        return _denial(reference, reply) or _stated(reference)
    checks = check_facts(reference, reply, question)
    if not _ASKS_WHEN.search(question.text):
        checks = [check for check in checks if not _is_an_omitted_year(check)]
    if (other := _other_figure(reference, reply, checks)) and _has_same_subject(
        reference, reply, checks
    ):
        return other
    wanted = _own_terms(reference, question) or {stem(w) for w in reference.content_words}
    share = len(wanted & reply.terms) / len(wanted) if wanted else 1
    same_answer = reference.yes_or_no is not None and reference.yes_or_no == yes_or_no(
        reply, question
    )
    if denial := _denial(reference, reply) or _misplaced(reference, reply):
        return denial
    asks_which = _ASKS_WHICH_OR_WHY.search(question.text)
    no_rivals = all(check.agreement != FigureMatch.DIFFERENT for check in checks)
    if same_answer and no_rivals and not _CONDITION.search(reference.text):
        return ReferenceMatch(Support.STATED, "The reply gives the reference’s yes or no.")
    has_nothing = not share and all(check.agreement > FigureMatch.CLOSE for check in checks)
    if has_nothing and len(reference.content_words) <= 2 * _LONGEST_PHRASE:
        return _compare_names(reference, reply, question)
    if not _all_agree(checks):
        # If the question asks "which" or "why", the reference's figures are only a detail.
        if not asks_which:
            return _missing_figure(reference, checks)
        checks = []
    named = (word for name in reference.names for word in name)
    if missing := next((w for w in named if stem(w) in wanted - reply.terms), None):
        return _in_doubt(f"The reply does not name {quoted(missing)}.")
    if checks and (share >= _SOME_WORDS or _ASKS_FOR_A_FIGURE.search(question.text)):
        given = ", ".join(reply.quote(check.given) for check in checks[:3] if check.given)
        return ReferenceMatch(Support.STATED, f"The reply has the reference’s figures: {given}.")
    if share >= (_HALF_THE_WORDS if asks_which and len(wanted) > _LONGEST_PHRASE else _MOST_WORDS):
        return ReferenceMatch(Support.STATED, "The reply has the reference’s key words.")
    return _in_doubt(_OTHER_WORDS)


def _own_terms(reference: Statement, question: Statement) -> set[str]:
    """The reference's terms that are not in the question, since repeating those is no answer."""
    return {stem(word) for word in reference.content_words} - question.terms


def _has_negation(statement: Statement) -> bool:
    return not NEGATIONS.isdisjoint(map(plain, statement.words))


def _all_agree(checks: list[Check]) -> bool:
    return all(check.agreement == FigureMatch.SAME for check in checks)


def _has_phrase(reference: Statement, reply: Statement) -> bool:
    return reply.searchable.contains(reference.text)


def _has_digits(reference: Statement, reply: Statement) -> bool:
    """A phone or account number, however it is spaced."""
    digits = re.sub(r"[ ()+-]", "", reference.text)
    is_code = digits.isdigit() and len(digits) > 6
    return is_code and digits in re.findall(r"\d+", re.sub(r"[ ()-]", "", reply.text))


def _other_figure(
    reference: Statement, reply: Statement, checks: list[Check]
) -> ReferenceMatch | None:
    """The reply has none of the reference's figures, and another of the same kind."""
    nearest = min(checks, key=lambda check: check.agreement, default=None)
    if nearest is None or nearest.agreement != FigureMatch.DIFFERENT or nearest.given is None:
        return None
    if nearest.expected.readings == (0,) and len(reply.figures) > 1 and _has_negation(reply):
        # "It was not charged" means zero, whatever other figures are near it.
        return None
    return _contradicted(reply.quote(nearest.given), reference.quote(nearest.expected))


def _is_a_date(fact: Fact) -> bool:
    return not isinstance(fact, Figure) or fact.unit == YEAR


def _is_an_omitted_year(check: Check) -> bool:
    is_year = isinstance(check.expected, Figure) and check.expected.unit == YEAR
    return is_year and check.agreement == FigureMatch.UNRELATED


def _has_same_subject(reference: Statement, reply: Statement, checks: list[Check]) -> bool:
    """Whether the reply's other figure is given for the same thing as a sentence's figure."""
    check = next(check for check in checks if check.agreement == FigureMatch.DIFFERENT)
    if len(check.rivals) > len(checks) + 1 or len(reference.content_words) > _LONGEST_BRIEF:
        return False
    if len(reply.content_words) <= _LONGEST_PHRASE:
        return True
    is_brief = len(reply.content_words) <= _LONGEST_BRIEF
    if is_brief and len(checks) == len(check.rivals) == 1 and _are_working_days(check):
        # Each gives a single duration, so the words around it do not matter.
        return True
    ours = reference.terms_around(check.expected)
    # A long reply speaks of many things, so one shared word does not show that it is the same.
    needed = 1 if is_brief else max(2, len(ours) * _MOST_WORDS)
    return any(len(ours & reply.terms_around(rival)) >= needed for rival in check.rivals)


def _are_working_days(check: Check) -> bool:
    return all(isinstance(f, Figure) and f.working_days for f in (check.expected, check.given))


def _missing_figure(reference: Statement, checks: list[Check]) -> ReferenceMatch:
    missing = next(check for check in checks if check.agreement != FigureMatch.SAME)
    expected = reference.quote(missing.expected)
    if missing.agreement == FigureMatch.CLOSE:
        return _in_doubt(f"The reply comes close to {expected}, but does not give it.")
    if len(checks) > 1 or reference.content_words or missing.rivals:
        return _in_doubt(f"The reply does not give {expected}.")
    return _absent(reference)


def _denial(reference: Statement, reply: Statement) -> ReferenceMatch | None:
    """The reply has the reference's words, but denies them or says their opposite."""
    for clause in reference.clauses:
        others = counterparts(clause, reply)
        if others and all(is_opposed(clause, other, reference) for other in others):
            return _in_doubt(f"{reply.quote(others[0])} may say the opposite of the reference.")
    return None


def _misplaced(reference: Statement, reply: Statement) -> ReferenceMatch | None:
    """The reply has the figure, but gives another where it speaks of the same thing."""
    for clause in reference.clauses:
        others = counterparts(clause, reply)[:3]
        given = [f for f in reply.figures if any(o.start <= f.start < o.end for o in others)]
        for figure in reference.figures:
            if clause.start <= figure.start < clause.end and figure.unit not in (NO_UNIT, YEAR):
                found = min((agree(figure, other, []) for other in given), default=None)
                if found == FigureMatch.DIFFERENT:
                    said = reply.quote(others[0])
                    return _in_doubt(f"{said} does not give {reference.quote(figure)}.")
    return None


def _stated(reference: Statement) -> ReferenceMatch:
    return ReferenceMatch(Support.STATED, f"The reply states {quoted(reference.written)}.")


def _absent(reference: Statement) -> ReferenceMatch:
    if _has_negation(reference):
        # "There is none" and "I found none" may be the same answer.
        return _in_doubt(_OTHER_WORDS)
    missing = quoted(reference.written)
    return ReferenceMatch(
        Support.ABSENT, f"The reply lacks {missing}, but may say it in other words."
    )


def _contradicted(given: str, expected: str) -> ReferenceMatch:
    return ReferenceMatch(Support.CONTRADICTED, f"The reply gives {given}, and not {expected}.")


def _in_doubt(explanation: str) -> ReferenceMatch:
    return ReferenceMatch(Support.IN_DOUBT, explanation)
