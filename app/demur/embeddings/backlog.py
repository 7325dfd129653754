"""The questions that wait for a vector. They are found by query, so no write has to queue them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.embeddings.encoders import model_loader
from demur.embeddings.vectors import IS_OF_RUN
from demur.queries.conditions import Condition
from demur.rules.vocabulary import REFUSALS
from demur.settings import Settings
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, golden_wordings, runs
from demur.storage.tables.embeddings import item_vectors, run_vectors

_IS_CURRENT = golden_versions.c.active & golden_versions.c.effective_to.is_(None)
_IS_WORDING_OF_VERSION = sa.and_(
    golden_wordings.c.item_id == golden_versions.c.item_id,
    sa.func.coalesce(golden_wordings.c.version_id, golden_versions.c.id) == golden_versions.c.id,
)
_QUESTIONS = sa.select(
    *golden_versions.c["item_id", "question_key", "question"],
    sa.cast(sa.null(), sa.BigInteger).label("wording_id"),
).where(_IS_CURRENT)
_WORDINGS = sa.select(
    *golden_wordings.c["item_id", "question_key", "question"],
    golden_wordings.c.id.label("wording_id"),
).where(sa.exists().where(_IS_CURRENT, _IS_WORDING_OF_VERSION))
_SOURCES = ((golden_versions, _QUESTIONS), (golden_wordings, _WORDINGS))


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


def item_questions(tx: Tx, where: Callable[[sa.Table], Condition]) -> sa.CompoundSelect[Any]:
    """The questions and wordings of the current items. `where` is given each table in turn."""

    def in_project(table: sa.Table) -> Condition:
        return sa.exists().where(
            golden_items.c.id == table.c.item_id,
            golden_sets.c.id == golden_items.c.set_id,
            golden_sets.c.project_id == tx.project.id,
        )

    return sa.union_all(*(query.where(where(t), in_project(t)) for t, query in _SOURCES))


def waiting_items(tx: Tx, model: str) -> sa.CompoundSelect[Any]:
    of_model = item_vectors.c.model == model
    return item_questions(tx, lambda table: ~sa.exists().where(_is_vector_of(table), of_model))


def is_unused_item_vector(tx: Tx) -> Condition:
    uses = (query.where(_is_vector_of(table)).exists() for table, query in _SOURCES)
    return (item_vectors.c.project_id == tx.project.id) & ~sa.or_(*uses)


def _is_vector_of(table: sa.Table) -> Condition:
    same_item = item_vectors.c.item_id == table.c.item_id
    return same_item & (item_vectors.c.question_key == table.c.question_key)


def delete_unused_item_vectors(tx: Tx) -> None:
    """Those of questions and wordings that have been edited or deleted."""
    tx.session.execute(sa.delete(item_vectors).where(is_unused_item_vector(tx)))
