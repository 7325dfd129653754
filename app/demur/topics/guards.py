"""A topic's questions, and adding them to a golden set so that evals guard its fix."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from demur.errors import InvalidInputError
from demur.golden.edits import save_items
from demur.queries.conditions import run_conditions
from demur.rules.filters import RunFilters
from demur.rules.golden_item import Item
from demur.rules.text import fold_question
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import Topic, runs
from demur.topics.fixes import belongs_to
from demur.topics.subjects import stands_alone

_RUNS_READ, _MOST_QUESTIONS = 40, 12


@dataclass(frozen=True)
class Question:
    run_key: int
    run_id: str
    text: str
    is_golden: bool


def read_questions(
    tx: Tx, topic: Topic, filters: RunFilters, only: Collection[int] | None = None
) -> list[Question]:
    """The latest distinct ones that can be asked with no conversation before them."""
    query = sa.select(runs.c.id, runs.c.external_id, runs.c.golden_item_id)
    query = query.where(*run_conditions(tx, filters), *belongs_to(topic))
    if only is not None:
        query = query.where(runs.c.id.in_(only))
    rows = tx.rows(query.order_by(runs.c.started_at.desc()).limit(_RUNS_READ))
    bodies = load_bodies(tx, [row.id for row in rows])
    found: dict[str, Question] = {}
    for key, name, item in rows:
        if (text := bodies[key].transcript.input) and stands_alone(text):
            found.setdefault(fold_question(text), Question(key, name, text, item is not None))
    return list(found.values())[:_MOST_QUESTIONS]


def guard_fix(tx: Tx, topic: Topic, run_keys: Collection[int], set_name: str, author: str) -> None:
    """The items hold from the fix on: an article does not make the refusals before it false."""
    if topic.fixed_at is None:
        raise InvalidInputError.because("must be marked fixed first", "topic")
    items = [
        Item(question=each.text, answerable=True, effective_from=topic.fixed_at)
        for each in read_questions(tx, topic, RunFilters(), run_keys)
        if not each.is_golden
    ]
    if not items:
        raise InvalidInputError.because("tick at least one that is in no golden set", "questions")
    save_items(tx, set_name, items, author)
