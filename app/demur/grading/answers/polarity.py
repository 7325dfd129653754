"""Whether a reply affirms or denies what a reference, or a question, speaks of."""

import re

from demur.grading.answers.statement import Clause, Statement
from demur.grading.answers.terms import NEGATIONS, opposites, split_words
from demur.rules.names import plain

# Such a clause repeats the question without answering it.
_NO_ANSWER = re.compile(r"\?|\b(?:if|whether|only|ask\w*|check|may|might|used to)\b", re.IGNORECASE)
_MOST_OF_THE_QUESTION = 0.75


def counterparts(clause: Clause, reply: Statement) -> list[Clause]:
    """The reply's clauses that share the most words with this one, if they share half."""
    shared = [(len(clause.terms & other.terms), other) for other in reply.clauses]
    most = max((count for count, _ in shared), default=0)
    return [other for count, other in shared if count == most and count * 2 >= len(clause.terms)]


def is_opposed(ours: Clause, theirs: Clause, reference: Statement) -> bool:
    """One of them has a "not", or an opposite word. "Not before" and "after" are not opposed."""
    contrary = {word for term in ours.terms - theirs.terms for word in opposites(term)}
    swapped = contrary & (theirs.terms - reference.terms)
    they_deny = theirs.denied if ours.denied else theirs.denied & (ours.terms | swapped)
    return (bool(ours.denied) != bool(they_deny)) != bool(swapped)


def yes_or_no(reply: Statement, question: Statement) -> bool | None:
    """From the reply's first word, or else its words: "We ship to Peru" affirms "Ship to Peru?"."""
    if reply.yes_or_no is not None or not question.clauses:
        return reply.yes_or_no
    asked = question.clauses[0].terms
    answers: set[bool | None] = set()
    for clause in reply.clauses:
        said = reply.text[clause.start : clause.end]
        if len(clause.terms & asked) < len(asked) * _MOST_OF_THE_QUESTION or _NO_ANSWER.search(
            said
        ):
            continue
        if NEGATIONS.intersection(map(plain, split_words(said))):
            answers.add(False)
        else:
            # More words might take it back: "Shipping to Peru has ended."
            answers.add(True if clause.terms <= question.terms else None)
    return answers.pop() if len(answers) == 1 else None
