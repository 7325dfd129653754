"""The vectors of a project's golden items as one matrix, which is searched in full."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from demur.embeddings.backlog import item_questions
from demur.embeddings.encoders import Encoder, Vectors
from demur.embeddings.vectors import unpack
from demur.storage.store import Tx
from demur.storage.tables.embeddings import item_vectors

_ROWS_AT_ONCE = 2000
_MOST_CACHED = 8


class Neighbour(NamedTuple):
    item_key: int
    # Of the item's question or wording that is nearest.
    question_key: int
    similarity: float


@dataclass(frozen=True)
class ItemIndex:
    """Row by row: an item's key and a question's key, and the question's vector.

    The vectors are in blocks, so that adding some does not copy the rest.
    """

    keys: NDArray[np.int64]
    blocks: tuple[Vectors, ...] = ()
    last_id: int = 0

    def nearest(self, vector: Vectors) -> Iterator[Neighbour]:
        """Each item once, best first."""
        if not self.blocks or not vector.any():
            return
        cosines = self._cosines(vector)
        seen = set()
        for row in np.argsort(-cosines):
            item_key, question_key = self.keys[row].tolist()
            if item_key not in seen:
                seen.add(item_key)
                yield Neighbour(item_key, question_key, min(round(float(cosines[row]), 3), 1.0))

    def within(self, vector: Vectors, least: float) -> list[list[int]]:
        """The keys of every row with at least this cosine, best first."""
        if not self.blocks:
            return []
        cosines = self._cosines(vector)
        rows = np.flatnonzero(cosines >= least)
        return list(self.keys[rows[np.argsort(-cosines[rows])]].tolist())

    def _cosines(self, vector: Vectors) -> Vectors:
        # Unlike `@`, `einsum` starts no threads.
        return np.concatenate([np.einsum("ij,j->i", block, vector) for block in self.blocks])

    def extended(self, rows: list[Any], vectors: Vectors, last_id: int = 0) -> "ItemIndex":
        keys = np.array([(row.item_id, row.question_key) for row in rows], np.int64)
        blocks = (*self.blocks, vectors)
        if self.blocks and len(self.blocks[-1]) < _ROWS_AT_ONCE:
            blocks = (*self.blocks[:-1], np.concatenate([self.blocks[-1], vectors]))
        return ItemIndex(np.concatenate([self.keys, keys]), blocks, last_id)


_EMPTY = ItemIndex(np.zeros((0, 2), np.int64))
# Each use checks its copy against the database, so replicas cannot disagree.
_cached: dict[tuple[sa.URL, int, str], ItemIndex] = {}


def read_index(tx: Tx, encoder: Encoder) -> ItemIndex:
    """A model's may hold, for a second or so, an item that has just been edited or deleted."""
    if encoder.is_model:
        return _stored_index(tx, encoder.name)
    rows = tx.rows(item_questions(tx, lambda _: sa.true()))
    return _EMPTY.extended(rows, encoder.embed([row.question for row in rows])) if rows else _EMPTY


def _stored_index(tx: Tx, model: str) -> ItemIndex:
    ours = (item_vectors.c.project_id == tx.project.id, item_vectors.c.model == model)
    name = (tx.session.get_bind().engine.url, tx.project.id, model)
    index = _cached.get(name, _EMPTY)
    kept = sa.select(sa.func.count()).where(*ours, item_vectors.c.id <= index.last_id)
    if tx.value(kept) != len(index.keys):
        index = _EMPTY
    query = sa.select(*item_vectors.c["id", "item_id", "question_key", "vector"]).where(*ours)
    query = query.order_by(item_vectors.c.id).limit(_ROWS_AT_ONCE)
    while rows := tx.rows(query.where(item_vectors.c.id > index.last_id)):
        index = index.extended(rows, unpack([row.vector for row in rows]), rows[-1].id)
    _cached[name] = index
    for oldest in list(_cached)[:-_MOST_CACHED]:
        _cached.pop(oldest, None)
    return index
