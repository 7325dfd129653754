"""A run together with its golden item, as the Review and Run screens both show it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from markupsafe import Markup

from demur.golden.items import StoredItem, item_as_of
from demur.grading.answers import grade_answer
from demur.pages.highlights import Marker, mark_differences
from demur.review.differences import differing_spans
from demur.review.passages import Sentence, likeliest_sentence
from demur.rules.transcript import Transcript
from demur.runs.lookup import read_run
from demur.runs.views import RunDetail
from demur.storage.store import Tx

_PASSAGES_SHOWN = 50


@dataclass(frozen=True)
class RunWithItem:
    run: RunDetail
    transcript: Transcript
    item: StoredItem | None
    # With no item of its own: the most similar one, whose words are marked in its place.
    similar: StoredItem | None = None

    def guided_by(self, similar: StoredItem) -> Self:
        return replace(self, similar=similar)

    @cached_property
    def _references(self) -> list[str]:
        item = self.item or self.similar
        return [*item.evidence, *item.answers] if item else []

    @cached_property
    def mark(self) -> Marker:
        return Marker(self.run.input, self._references)

    @cached_property
    def likely(self) -> Sentence | None:
        context = self.transcript.context or []
        return likeliest_sentence(context[:_PASSAGES_SHOWN], self.run.input or "", self._references)

    def mark_question(self, text: str) -> Markup:
        return mark_differences(text, self.similar.question if self.similar else None)

    def contrast(self, question: str) -> Markup:
        return mark_differences(question, self.run.input)

    def differs_from(self, question: str) -> bool:
        asked = self.run.input or ""
        return bool(differing_spans(question, asked) or differing_spans(asked, question))

    @property
    def grade_explanation(self) -> str | None:
        """Why the golden item graded the answer as it did. Worked out anew, and never stored."""
        golden, item = self.run.golden, self.item
        if not (golden and item and item.answerable) or self.run.text_dropped_at:
            return None
        grade = grade_answer(self.transcript.output, item.answers, item.grading, item.question)
        # They differ while the run waits to be graded again, or where redaction hid the reference.
        return grade.explanation if grade.verdict == golden.verdict else None


def read_with_item(tx: Tx, run_id: str, viewer: str) -> RunWithItem:
    run = read_run(tx, run_id, viewer)
    item = None
    if run.golden and run.golden.golden_set and run.golden.id:
        item = item_as_of(tx, run.golden.golden_set, run.golden.id, run.started_at)
    return RunWithItem(run, run.transcript, item)
