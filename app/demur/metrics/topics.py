"""Grouping questions by what they are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from demur.rules.text import fold_question
from demur.storage.search_terms import content_terms

Member = TypeVar("Member")
Terms = frozenset[str]

_SAME_TOPIC_ABOVE = 0.5
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ments?|ings?|ed|ies|(?<!s)s)$")
_LOOSE_END = re.compile(r"(?<=[a-z]{3})[ey]$|(?<=([a-z]))\1$")


def group_by_topic(questions: Iterable[tuple[Member, str]]) -> list[list[Member]]:
    """The largest group comes first, and in each group the most usual wording.

    A wording joins the group whose first wording it most resembles, by Dice's coefficient, so a
    group cannot drift from one subject to another.
    """
    wordings: defaultdict[Terms, list[Member]] = defaultdict(list)
    for member, question in questions:
        wordings[_topic_terms(question)].append(member)
    groups: list[list[Member]] = []
    sizes: list[int] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for terms in sorted(wordings, key=lambda t: (-len(wordings[t]), len(t), sorted(t))):
        shared = Counter(index for term in terms for index in by_term[term])
        scores = ((2 * n / (len(terms) + sizes[index]), index) for index, n in shared.items())
        score, nearest = max(scores, default=(0, 0))
        if score > _SAME_TOPIC_ABOVE:
            groups[nearest] += wordings[terms]
            continue
        for term in terms:
            by_term[term].append(len(groups))
        groups.append(wordings[terms])
        sizes.append(len(terms))
    return sorted(groups, key=len, reverse=True)


def question_in(text: str) -> str:
    """Without the greetings and asides around it."""
    asked = " ".join(s for s in _SENTENCE.split(text) if s.rstrip().endswith(("?", "？")))
    return asked if content_terms(asked) else text


def _topic_terms(text: str) -> Terms:
    """Terms with four or more digits, such as order numbers, are left out."""
    terms = content_terms(question_in(text))
    stems = frozenset(stem(term) for term in terms if sum(map(str.isdigit, term)) < 4)
    return stems or frozenset([fold_question(text)])


def stem(word: str) -> str:
    return _LOOSE_END.sub("", _ENDING.sub("", word))
