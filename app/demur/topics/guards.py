"""A topic's questions, and adding them to a golden set so that evals guard its fix."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from demur.errors import InvalidInputError, validated
from demur.golden.edits import save_items
from demur.golden.items import StoredItem, stored_item, versions
from demur.grading.candidates import items_asking
from demur.queries.conditions import run_conditions
from demur.review.golden_links import make_item
from demur.rules.filters import RunFilters
from demur.rules.golden_item import Item
from demur.rules.instants import EPOCH, now
from demur.rules.text import fold_question
from demur.rules.vocabulary import Verdict, VerdictSource
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Topic, golden_versions, runs
from demur.topics.counts import belongs_to
from demur.topics.fixes import Fix, list_fixes
from demur.topics.subjects import stands_alone

_RUNS_READ, _MOST_QUESTIONS = 40, 12


@dataclass(frozen=True)
class Question:
    run_key: int
    run_id: str
    text: str
    is_golden: bool


@dataclass(frozen=True)
class OutdatedFix:
    """A fix whose answers count as missed refusals, since its golden items were not updated."""

    fix: Fix
    answers: int


def read_questions(
    tx: Tx, topic: Topic, filters: RunFilters, only: Collection[int] | None = None
) -> list[Question]:
    """The latest distinct ones that can be asked with no conversation before them."""
    query = sa.select(*runs.c["id", "external_id", "golden_item_id", "question_key"])
    query = query.where(*run_conditions(tx, filters), *belongs_to(topic))
    if only is not None:
        query = query.where(runs.c.id.in_(only))
    rows = tx.rows(query.order_by(runs.c.started_at.desc()).limit(_RUNS_READ))
    bodies = load_bodies(tx, [row.id for row in rows])
    # An item that takes effect after a run does not grade it, but has its question all the same.
    holders = items_asking(tx, {row.question_key for row in rows})
    found: dict[str, Question] = {}
    for key, name, item, asked in rows:
        if (text := bodies[key].transcript.input) and stands_alone(text):
            is_golden = bool(item or holders[asked])
            found.setdefault(fold_question(text), Question(key, name, text, is_golden))
    return list(found.values())[:_MOST_QUESTIONS]


def read_outdated_items(tx: Tx, topic: Topic) -> dict[int, StoredItem]:
    """By key, the items that grade the topic's refusals and are unanswerable after its fix.

    An item with a context of its own is left out, since no new article changes that context.
    """
    if topic.fixed_at is None:
        return {}
    begins, ends = golden_versions.c.effective_from, golden_versions.c.effective_to
    grading = sa.select(runs.c.golden_item_id).where(
        runs.c.project_id == tx.project.id, runs.c.golden_item_id.is_not(None), *belongs_to(topic)
    )
    query = versions(tx).where(
        golden_versions.c.item_id.in_(grading),
        golden_versions.c.active,
        ~golden_versions.c.answerable,
        begins.is_(None) | (begins <= topic.fixed_at),
        ends.is_(None) | (ends > topic.fixed_at),
    )
    rows = tx.rows(query.order_by(golden_versions.c.item_id))
    return {row.item_id: stored_item(row) for row in rows if row.context is None}


def list_outdated_fixes(tx: Tx, filters: RunFilters) -> list[OutdatedFix]:
    """Of the latest fixes, those with such answers among the runs that pass the filters."""
    missed = sa.select(sa.func.count()).where(
        *run_conditions(tx, filters),
        runs.c.verdict == Verdict.MISSED_REFUSAL.value,
        runs.c.verdict_source == VerdictSource.GOLDEN.value,
    )
    found = []
    for fix in list_fixes(tx, EPOCH, filters.end or now()):
        items = list(read_outdated_items(tx, tx.session.get_one(Topic, fix.topic_id)))
        graded = in_list(tx.session, runs.c.golden_item_id, items)
        if items and (answers := tx.value(missed.where(graded, runs.c.started_at >= fix.at))):
            found.append(OutdatedFix(fix, answers))
    return found


def guard_fix(
    tx: Tx,
    topic: Topic,
    run_keys: Collection[int],
    item_keys: Collection[int],
    set_name: str,
    evidence: list[str],
    author: str,
) -> None:
    """Make questions answerable from the fix on: an article does not make earlier refusals false.

    The runs' questions become items of `set_name`. The outdated items stay in their own sets.
    With `evidence`, a later refusal that was not shown the article is a retrieval miss.
    """
    if topic.fixed_at is None:
        raise InvalidInputError.because("must be marked fixed first", "topic")
    new = [each for each in read_questions(tx, topic, RunFilters(), run_keys) if not each.is_golden]
    outdated = [item for key, item in read_outdated_items(tx, topic).items() if key in item_keys]
    if not (new or outdated):
        raise InvalidInputError.because("tick at least one that is not answerable yet", "questions")
    for item in outdated:
        save_items(tx, item.golden_set, [_answerable_from(topic.fixed_at, item, evidence)], author)
    for question in new:
        asked = Item(question=question.text, answerable=True)
        added = _answerable_from(topic.fixed_at, asked, evidence)
        make_item(tx, [question.run_id], set_name, added, author)


def _answerable_from(moment: datetime, item: Item, evidence: list[str]) -> Item:
    changes = {"answerable": True, "effective_from": moment, "evidence": evidence or item.evidence}
    return validated(Item, item.model_dump(include=set(Item.model_fields)) | changes)
