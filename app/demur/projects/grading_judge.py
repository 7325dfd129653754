"""Which model grades a project's answers. It is stored, so that every process grades alike."""

from datetime import datetime

import sqlalchemy as sa

from demur import grading
from demur.rules.vocabulary import Verdict
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import Project, projects, runs
from demur.storage.tables.judge import IS_GRADE, SuggestionState, suggestions


def set_grading_model(store: Store, model: str, configured_at: datetime) -> bool:
    """Make it the model of each project that wants its answers graded, and say whether any did.

    While replicas name different models, as in a rolling deploy, the one started last prevails.
    """
    wanting = sa.select(projects.c.id).where(
        projects.c.judge_grades_answers,
        projects.c.grading_model.is_distinct_from(model),
        projects.c.grading_model_since.is_(None) | (projects.c.grading_model_since < configured_at),
    )
    with store.read() as session:
        keys = session.scalars(wanting).all()
    for key in keys:
        with store.write() as session:
            tx = lock_project(session, session.get_one(Project, key))
            if tx.value(wanting.where(projects.c.id == key)):
                tx.project.grading_model, tx.project.grading_model_since = model, configured_at
                regrade_ungraded_answers(tx)
    return bool(keys)


def regrade_ungraded_answers(tx: Tx) -> None:
    """Queue a re-grading after a change of setting or model. Keeps grades, in case it is undone."""
    unanswered = suggestions.c.state != SuggestionState.GIVEN.value
    ours = suggestions.c.project_id == tx.project.id
    tx.session.execute(sa.delete(suggestions).where(ours, IS_GRADE, unanswered))
    ungraded = sa.select(runs.c.id).where(
        runs.c.project_id == tx.project.id,
        runs.c.golden_item_id.is_not(None),
        runs.c.golden_verdict == Verdict.UNGRADED_ANSWER.value,
    )
    grading.queue_regrade(tx, tx.values(ungraded))
