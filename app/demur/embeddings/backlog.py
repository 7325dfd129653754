"""The questions that wait for a vector. They are found by query, so no write has to queue them."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.embeddings.encoders import model_loader
from demur.embeddings.vectors import IS_OF_RUN
from demur.rules.vocabulary import REFUSALS
from demur.settings import Settings
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, runs
from demur.storage.tables.embeddings import item_vectors, run_vectors

# Every way in which a current golden item is asked.
ITEM_QUESTIONS = (
    sa.select(golden_versions.c["item_id", "question_key", "question"])
    .where(golden_versions.c.active, golden_versions.c.effective_to.is_(None))
    .subquery("item_question")
)
IS_OF_QUESTION = sa.and_(
    item_vectors.c.item_id == ITEM_QUESTIONS.c.item_id,
    item_vectors.c.question_key == ITEM_QUESTIONS.c.question_key,
)


@dataclass(frozen=True)
class EmbeddingStatus:
    """`ready`: the model is in use. `problem`: why it is not, if it has failed."""

    model: str | None
    ready: bool
    waiting: int
    problem: str | None = None


def read_status(tx: Tx, settings: Settings) -> EmbeddingStatus:
    if (loader := model_loader(settings)) is None:
        return EmbeddingStatus(None, ready=False, waiting=0)
    waiting = sum(
        tx.value(sa.select(sa.func.count()).select_from(query.subquery()))
        for query in (waiting_runs(tx, loader.name), waiting_items(tx, loader.name))
    )
    ready = loader.encoder is not None and loader.problem is None
    return EmbeddingStatus(settings.embedding_model, ready, waiting, loader.problem)


def waiting_runs(tx: Tx, model: str) -> sa.Select[Any]:
    return sa.select(runs.c.id, runs.c.question_key).where(
        runs.c.project_id == tx.project.id,
        runs.c.outcome.in_(map(str, REFUSALS)),
        runs.c.question_key.is_not(None),
        runs.c.text_dropped_at.is_(None),
        ~sa.exists().where(IS_OF_RUN, run_vectors.c.model == model),
    )


def waiting_items(tx: Tx, model: str) -> sa.Select[Any]:
    return (
        sa.select(ITEM_QUESTIONS)
        .join(golden_items, golden_items.c.id == ITEM_QUESTIONS.c.item_id)
        .join(golden_sets)
        .where(golden_sets.c.project_id == tx.project.id)
        .where(~sa.exists().where(IS_OF_QUESTION, item_vectors.c.model == model))
    )


def is_unused_item_vector(tx: Tx) -> sa.ColumnElement[bool]:
    return (item_vectors.c.project_id == tx.project.id) & ~sa.exists().where(IS_OF_QUESTION)


def delete_unused_item_vectors(tx: Tx) -> None:
    """Those of questions and wordings that have been edited, deleted or erased."""
    tx.session.execute(sa.delete(item_vectors).where(is_unused_item_vector(tx)))
