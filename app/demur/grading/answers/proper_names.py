"""Whether a reply gives a reference's name, a part of it, or another."""

import re

from demur.grading.answers.statement import Statement
from demur.grading.answers.terms import split_words, stem
from demur.rules.names import plain

# One-word answers that have a capital only because they stand alone.
_NOT_NAMES = frozenset(
    """none never always nothing nobody unlimited anytime anywhere everyone anyone online instant
    immediate today tomorrow forever lifetime optional required cash email phone""".split()
)
# A name without one of these words refers to something else.
_QUALIFIERS = frozenset("plus pro max mini lite ultra new old north south east west".split())
# Words that begin with the same letters may be two spellings of one.
_SAME_BEGINNING = 4


def is_a_name(reference: Statement) -> bool:
    words = [word for word in reference.content_words if word.isalpha()]
    if len(words) == 1 and (plain(words[0]) in _NOT_NAMES or words[0].endswith("ly")):
        return False
    return bool(words) and all(word[0].isupper() for word in words)


def has_part(reference: Statement, reply: Statement, wanted: set[str]) -> bool:
    """One of the words, perhaps spelled otherwise. Part of a longer name keeps its capital."""
    is_long_name = is_a_name(reference) and len(wanted) > 1 and bool(reply.names)
    terms = {t for word, t in reply.stems.items() if not (is_long_name and word.islower())}
    beginnings = {term[:_SAME_BEGINNING] for term in terms}
    return any(term[:_SAME_BEGINNING] in beginnings for term in wanted)


def has_name(reference: Statement, reply: Statement, question: Statement) -> bool:
    """A name without its middle or its title, a person's surname alone, or initials."""
    ours = reference.content_words
    if stem("".join(ours)) in reply.terms:
        return True
    if not is_a_name(reference):
        return False
    if any(_abbreviates(name, ours) or _abbreviates(ours, name) for name in reply.names):
        return True
    last = stem(ours[-1])
    is_qualified = any(plain(w) in _QUALIFIERS and stem(w) not in reply.terms for w in ours)
    if is_qualified or last in question.terms or re.search(r",|&| and ", reference.text):
        return False
    return any(
        stem(name[-1]) == last
        and (len(name) > 1 or "who" in question.terms)
        and any(_is_short_for(word, ours[:-1]) for word in name[:-1] or ours[:1])
        for name in reply.names
    )


def _is_short_for(word: str, given_names: list[str]) -> bool:
    """`Thad` and `T` for `Thaddeus`, and `RH` for `R. H.`, either way round."""
    ours = [*map(plain, given_names), "".join(plain(name[0]) for name in given_names)]
    return any(
        name.startswith(plain(word)) or plain(word).startswith(name) for name in ours if name
    )


def find_namesake(reference: Statement, reply: Statement) -> str | None:
    """`Basic Plan` for `Premium Plan`: one word of two is another, and nowhere in the reply."""
    ours = [stem(word) for word in reference.content_words]
    missing = [term for term in ours if term not in reply.terms]
    if len(ours) != 2 or len(missing) != 1 or not is_a_name(reference):
        return None
    at = ours.index(missing[0])
    for name in (name for name in reply.names if len(name) == 2):
        # With the same initial it may be a short form.
        if stem(name[1 - at]) == ours[1 - at] and stem(name[at])[:1] != ours[at][:1]:
            return " ".join(name)
    return None


def _abbreviates(short: list[str], long: list[str]) -> bool:
    return len(short) == 1 and len(long) > 1 and short[0] == "".join(word[0] for word in long)


def find_new_name(reply: Statement, question: Statement) -> str | None:
    new = (name for name in reply.names if any(_is_new(word, question) for word in name))
    return next((" ".join(name) for name in new), None)


def _is_new(word: str, question: Statement) -> bool:
    return any(stem(part) not in question.terms for part in split_words(word))
