"""A run together with its golden item, as the Review and Run screens both show it."""

from dataclasses import dataclass

from demur.golden.items import StoredItem, item_as_of
from demur.grading.answers import grade_answer
from demur.pages.highlights import Marker
from demur.rules.transcript import Transcript
from demur.runs.lookup import read_run
from demur.runs.views import RunDetail
from demur.storage.store import Tx


@dataclass(frozen=True)
class RunWithItem:
    run: RunDetail
    transcript: Transcript
    item: StoredItem | None
    mark: Marker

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
    references = [*item.evidence, *item.answers] if item else []
    return RunWithItem(run, run.transcript, item, Marker(run.input, references))
