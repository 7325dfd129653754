"""The background task that embeds the questions of golden items and of refusals."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from demur.embeddings.backlog import (
    delete_unused_item_vectors,
    is_unused_item_vector,
    item_questions,
    waiting_items,
    waiting_runs,
)
from demur.embeddings.encoders import EmbeddingError, Encoder, ModelLoader, model_loader
from demur.embeddings.priority import LowPriority
from demur.embeddings.vectors import IS_OF_RUN, pack, read_questions
from demur.errors import UnknownProjectError
from demur.settings import Settings
from demur.storage.dialect import in_list, upsert
from demur.storage.store import ProjectStore, Store
from demur.storage.tables import projects, runs
from demur.storage.tables.embeddings import item_vectors, run_vectors
from demur.storage.worker import Task

_AT_ONCE = 64
# Of one project in one pass, so that a large backlog does not starve the others.
_PER_PASS = 5_000
# Looking for work takes longer in a larger database, so it is done less often there.
_REST_PER_SECOND_LOOKING = 30
# Topics ask for the same vectors from another thread, and neither should repeat the other's work.
_EMBEDDING_RUNS = threading.Lock()


# Work on a project's vectors. It yields after each batch.
Step = Callable[[ProjectStore, Encoder], Iterator[bool]]


def tasks(store: Store, settings: Settings, *afterwards: Step) -> dict[str, Task]:
    if (loader := model_loader(settings)) is None:
        return {}
    return {"embeddings": LowPriority(store, EmbeddingTask(store, loader, *afterwards))}


class EmbeddingTask:
    """Each call embeds one batch. No transaction is open while the model works."""

    def __init__(self, store: Store, loader: ModelLoader, *afterwards: Step) -> None:
        self._store, self._loader, self._afterwards = store, loader, afterwards
        self._batches: Iterator[bool] = iter(())
        self._look_at = 0.0
        self._has_started_over = False

    def __call__(self) -> bool:
        try:
            return next(self._batches, False) or self._start_pass()
        except EmbeddingError as error:
            self._loader.note_failure(error)
            return False

    def _start_pass(self) -> bool:
        if self._loader.is_paused or (started := time.monotonic()) < self._look_at:
            return False
        was_loaded = self._loader.encoder is not None
        self._batches = self._pass()
        is_busy = next(self._batches, False)
        if was_loaded and not is_busy:
            self._look_at = started + (time.monotonic() - started) * _REST_PER_SECOND_LOOKING
        return is_busy

    def _pass(self) -> Iterator[bool]:
        with self._store.read() as session:
            names = session.scalars(sa.select(projects.c.name)).all()
        for name in names:
            with suppress(UnknownProjectError):
                yield from self._embed_project(self._store.project(name))

    def _embed_project(self, project: ProjectStore) -> Iterator[bool]:
        model = self._loader.name
        with project.read() as tx:
            items = tx.rows(waiting_items(tx, model).limit(_PER_PASS))
            newest_first = waiting_runs(tx, model).order_by(runs.c.started_at.desc())
            refusals = tx.values(newest_first.limit(_PER_PASS))
            has_unused = tx.value(sa.select(sa.exists().where(is_unused_item_vector(tx))))
            # After a restart nothing may be waiting, but pages still need the model.
            has_vectors = tx.value(sa.select(sa.exists(item_vectors) | sa.exists(run_vectors)))
        if has_unused:
            with project.write() as tx:
                delete_unused_item_vectors(tx)
        if not (items or refusals or has_vectors) or (encoder := self._loader.load()) is None:
            return
        if not self._has_started_over:
            yield from _delete_other_models(self._store, model)
            self._has_started_over = True
        for embed, waiting in ((_embed_items, items), (embed_runs, refusals)):
            for at in range(0, len(waiting), _AT_ONCE):
                embed(project, encoder, waiting[at : at + _AT_ONCE])
                self._loader.note_success()
                yield True
        for step in self._afterwards:
            yield from step(project, encoder)


def _delete_other_models(store: Store, model: str) -> Iterator[bool]:
    for key in (item_vectors.c.id, run_vectors.c.run_id):
        table = key.table
        with store.read() as session:
            keys = session.scalars(sa.select(key).where(table.c.model != model)).all()
        for at in range(0, len(keys), _PER_PASS):
            with store.write() as session:
                chosen = in_list(session, key, keys[at : at + _PER_PASS])
                session.execute(sa.delete(table).where(chosen, table.c.model != model))
            yield True


def _embed_items(project: ProjectStore, encoder: Encoder, waiting: Sequence[Any]) -> None:
    vectors = _embed_distinct(encoder, [row.question for row in waiting])
    with project.write() as tx:
        # Some may have been edited or erased meanwhile.
        keys = {row.item_id for row in waiting}
        asked = item_questions(tx, lambda table: in_list(tx.session, table.c.item_id, keys))
        rows = [
            {
                "project_id": tx.project.id,
                "item_id": row.item_id,
                "wording_id": row.wording_id,
                "question_key": row.question_key,
                "model": encoder.name,
                "vector": vectors[row.question],
            }
            for row in tx.rows(asked)
            if row.question in vectors
        ]
        tx.execute_many(upsert(tx.session, item_vectors).on_conflict_do_nothing(), rows)


def embed_runs(project: ProjectStore, encoder: Encoder, run_keys: Sequence[int]) -> None:
    """Store a vector for each of these runs that has none yet."""
    for at in range(0, len(run_keys), _AT_ONCE):
        with _EMBEDDING_RUNS:
            _embed_missing(project, encoder, run_keys[at : at + _AT_ONCE])


def _embed_missing(project: ProjectStore, encoder: Encoder, run_keys: Sequence[int]) -> None:
    chosen = sa.select(runs.c.id, runs.c.question_key).where(
        runs.c.id.in_(run_keys),
        runs.c.text_dropped_at.is_(None),
        ~sa.exists().where(IS_OF_RUN, run_vectors.c.model == encoder.name),
    )
    with project.read() as tx:
        asked = dict(tx.rows(chosen))
        questions = dict.fromkeys(asked, "") | read_questions(tx, list(asked))
    if not asked:
        return
    vectors = _embed_distinct(encoder, list(questions.values()))
    with project.write() as tx:
        # Some may have been revised or erased meanwhile, or have lost their text.
        rows = [
            {
                "run_id": key,
                "model": encoder.name,
                "question_key": question_key,
                "vector": vectors[questions[key]],
            }
            for key, question_key in tx.rows(chosen)
            if question_key is not None and asked.get(key) == question_key
        ]
        insert = upsert(tx.session, run_vectors)
        columns = ("question_key", "vector", "opinion", "last_edit")
        replaced = {name: insert.excluded[name] for name in columns}
        keys = ["run_id", "model"]
        tx.execute_many(insert.on_conflict_do_update(index_elements=keys, set_=replaced), rows)


def _embed_distinct(encoder: Encoder, questions: list[str]) -> dict[str, bytes]:
    distinct = list(dict.fromkeys(questions))
    return dict(zip(distinct, pack(encoder.embed(distinct)), strict=True))
