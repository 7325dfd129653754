"""Grouping refusals that are so alike that one verdict fits them all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from demur.rules.transcript import Transcript
from demur.storage.search_terms import content_terms, resemblance

Member = TypeVar("Member")

_ALIKE = 0.8
_CHARACTERS_COMPARED = 2000


@dataclass(frozen=True)
class Fingerprint:
    """Canned replies are all alike, so the question and what was retrieved must be too."""

    question: set[str]
    reply: set[str]
    context: set[str]

    @classmethod
    def of(cls, run: Transcript) -> Self:
        reply = f"{run.output or ''} {run.reason or ''}"
        return cls(*map(_terms, (run.input or "", reply, " ".join(run.context or ()))))

    def is_like(self, other: "Fingerprint") -> bool:
        return all(
            mine == theirs or resemblance(mine, theirs) >= _ALIKE
            for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )


def group_alike(members: Iterable[tuple[Member, Fingerprint]]) -> list[list[Member]]:
    """Compares each run with its group's first, so a group cannot drift. Largest groups first."""
    groups: list[tuple[Fingerprint, list[Member]]] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for member, likeness in members:
        near = sorted({index for term in likeness.question for index in by_term[term]})
        home = next((groups[i][1] for i in near if groups[i][0].is_like(likeness)), None)
        if home is not None:
            home.append(member)
            continue
        for term in likeness.question:
            by_term[term].append(len(groups))
        groups.append((likeness, [member]))
    return sorted((group for _, group in groups if len(group) > 1), key=len, reverse=True)


def _terms(text: str) -> set[str]:
    """An order number is no part of what is asked, but the 30 of "30 days" is."""
    terms = content_terms(text[:_CHARACTERS_COMPARED])
    return {term for term in terms if sum(map(str.isdigit, term)) < 4}
