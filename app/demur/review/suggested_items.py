"""Golden items like a run's question, each with the verdict that it would give that run."""

from dataclasses import dataclass
from datetime import datetime

from demur.embeddings.encoders import Encoder
from demur.golden.items import StoredItem, item_as_of
from demur.golden.neighbours import similar_items
from demur.grading.matching import Candidate, as_redacted
from demur.grading.verdicts import Expectation, Judgement, judge_by_golden
from demur.rules.vocabulary import Outcome
from demur.runs.lookup import find_run
from demur.runs.views import RunDetail
from demur.storage.bodies import Body, load_bodies
from demur.storage.store import Tx


@dataclass(frozen=True)
class SuggestedItem:
    item: StoredItem
    # None if the item took effect only after the run.
    implied: Judgement | None


def suggest_items(tx: Tx, encoder: Encoder, run: RunDetail) -> list[SuggestedItem]:
    """Best first. Each is the version that was in effect when the run started."""
    if not run.input:
        return []
    key = find_run(tx, run.id).id
    similar = similar_items(tx, encoder, run.input, limit=3, run_key=key)
    body = load_bodies(tx, [key])[key]
    return [suggest(tx, each.item, run.outcome, body, run.started_at) for each in similar]


def suggest(
    tx: Tx, item: StoredItem, outcome: Outcome, body: Body, started_at: datetime
) -> SuggestedItem:
    run = body.transcript
    then = item_as_of(tx, item.golden_set, item.id, started_at) if item.effective_from else item
    if then is None:
        return SuggestedItem(item, None)
    expected = Expectation(
        then.answerable, then.answers, then.evidence, then.grading, then.question
    )
    if redactor := body.redactor:
        candidate = Candidate(0, then.golden_set, then.id, then.question, then.context, expected)
        expected = as_redacted(candidate, redactor, run).expectation
    return SuggestedItem(then, judge_by_golden(outcome, run, expected))
