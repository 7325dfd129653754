"""A golden item, and its versions over time."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from demur.errors import InvalidInputError
from demur.rules.fields import Context, Identifier, Moment, Tags, Text, as_list, as_word
from demur.rules.text import fold_context, fold_question
from demur.rules.vocabulary import Grading


def _not_blank(question: str) -> str:
    if not question.strip():
        raise ValueError("must not be blank")
    return question


def _without_blanks(entries: list[str]) -> list[str]:
    return [entry for entry in entries if entry.strip()]


_Phrases = Annotated[list[Text], BeforeValidator(as_list), AfterValidator(_without_blanks)]


class Item(BaseModel):
    """A question that the agent should, or should not, answer."""

    id: Identifier | None = None
    question: Annotated[Text, AfterValidator(_not_blank)]
    wordings: _Phrases = Field(default=[], description="Other ways to ask the question.")
    context: Context | None = None
    answerable: bool
    answers: _Phrases = Field(default=[], description="Reference answers; any one will do.")
    evidence: _Phrases = Field(default=[], description="Words that a context must hold.")
    grading: Annotated[Grading, BeforeValidator(as_word)] = Grading.CONTAINS
    tags: Tags = []
    effective_from: Moment | None = Field(
        default=None, description="Holds for runs from this time on. Null corrects the past too."
    )
    metadata: dict[str, Any] = {}

    @property
    def content_key(self) -> tuple[str, str]:
        return fold_question(self.question), fold_context(self.context)

    @property
    def identity(self) -> str | tuple[str, str]:
        return self.id or self.content_key

    def says_the_same_as(self, other: "Item") -> bool:
        """Whether they are equal, ignoring case and spacing in the question and the context."""
        fields = set(Item.model_fields) - {"question", "context", "metadata"}
        same_content = self.content_key == other.content_key
        return same_content and all(getattr(self, f) == getattr(other, f) for f in fields)


def distinct_wordings(wordings: Iterable[str], besides: Iterable[str]) -> list[str]:
    """The first spelling of each wording, leaving out those that match one of `besides`."""
    first: dict[str, str] = {}
    for wording in wordings:
        first.setdefault(fold_question(wording), wording)
    known = set(map(fold_question, besides)) if first else set()
    return [wording for folded, wording in first.items() if folded not in known]


# What an item says from each date on. None is "since the beginning".
Timeline = dict[datetime | None, Item]


def revise(timeline: Timeline, edits: Iterable[Item]) -> Timeline:
    """An undated edit replaces every version. A dated one applies until the next date."""
    edited = {edit.effective_from: edit for edit in edits}
    return in_order(edited if None in edited else timeline | edited)


def in_order(timeline: Timeline) -> Timeline:
    return {date: timeline[date] for date in sorted(timeline, key=lambda d: (d is not None, d))}


def period_ends(timeline: Timeline) -> dict[datetime | None, datetime | None]:
    """Each period lasts until the next begins."""
    return dict(zip_longest(timeline, list(timeline)[1:]))


def period_name(start: datetime | None) -> str:
    return start.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%f") if start else "start"


def add_period(timeline: Timeline, item: Item) -> Timeline:
    if item.effective_from in timeline:
        raise InvalidInputError.because("A period already begins on that date. Edit that one.")
    return in_order(timeline | {item.effective_from: item})


def edit_period(timeline: Timeline, start: datetime | None, item: Item) -> Timeline:
    """Replace one period. Its start may move, but not onto or past another's."""
    edited = {item.effective_from if d == start else d: timeline[d] for d in timeline}
    if len(edited) < len(timeline) or list(edited) != list(in_order(edited)):
        cause = "A period must begin after the one before it, and before the one after it."
        raise InvalidInputError.because(cause)
    return edited | {item.effective_from: item}


def version_at(timeline: Timeline, date: datetime | None) -> Item | None:
    """The version that an edit with this date takes over from: with no date, the latest."""
    begun = [start for start in timeline if date is None or start is None or start <= date]
    return timeline[max(begun, key=lambda d: (d is not None, d))] if begun else None
