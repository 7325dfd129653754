"""Groups of unjudged refusals that ask the same thing, under a golden item where there is one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.embeddings.encoders import Encoder, Vectors
from demur.embeddings.vectors import read_questions, run_vectors
from demur.golden.neighbours import Nearest, best_items
from demur.queries.conditions import run_conditions
from demur.review import pools
from demur.review.differences import without_identifiers
from demur.review.pools import MEMBERS
from demur.rules.filters import RunFilters
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Pool, golden_items, golden_sets, runs

MOST_GROUPED = 1000
# The mean cosine from which questions ask the same thing.
_CUT_BY_MODEL, _CUT_BY_WORDS = 0.65, 0.6
# By how much a question's nearest item must beat the next, to place that question on its own.
_LEAD = 0.05
# Questions that agree on their nearest item may each be this much further from it.
_ALLOWANCE = 0.1
# A smaller cluster is parted where its questions are this much less alike than close partners are.
_SURE_SIZE, _GAP = 20, 0.1


@dataclass(frozen=True)
class Member:
    id: str
    input: str | None


@dataclass(frozen=True)
class GroupItem:
    id: str
    set: str


@dataclass(frozen=True)
class Group:
    """The most typical question comes first, and the likeliest strays last."""

    runs: list[Member]
    item: GroupItem | None = None


def find_groups(tx: Tx, encoder: Encoder, reviewer: str, filters: RunFilters) -> list[Group]:
    """Among the newest unjudged refusals that no other reviewer has leased. Largest first."""
    names = dict(
        tx.rows(
            sa.select(runs.c.id, runs.c.external_id)
            .where(*run_conditions(tx, filters), MEMBERS[Pool.UNJUDGED])
            .where(~pools.held_by_another(reviewer))
            .order_by(runs.c.started_at.desc(), runs.c.id.desc())
            .limit(MOST_GROUPED)
        )
    )
    keys, vectors = _vectors(tx, encoder, list(names))
    if not keys:
        return []
    best = best_items(tx, encoder, keys)
    nearest = {n: best[key] for n, key in enumerate(keys) if key in best}
    found = _group(vectors, nearest, by_model=encoder.is_model)
    questions = read_questions(tx, [keys[n] for _, rows in found for n in rows])
    items = _item_names(tx, [item for item, _ in found if item])
    return [
        Group([Member(names[keys[n]], questions.get(keys[n])) for n in rows], items.get(item))
        for item, rows in found
    ]


def still_waiting(tx: Tx, run_ids: Sequence[str], reviewer: str) -> list[str]:
    """Of a group's runs, those that nobody has judged, taken or deleted since it was shown."""
    query = sa.select(runs.c.external_id).where(
        runs.c.project_id == tx.project.id,
        in_list(tx.session, runs.c.external_id, run_ids),
        MEMBERS[Pool.UNJUDGED],
        ~pools.held_by_another(reviewer),
    )
    waiting = set(tx.values(query))
    return [name for name in run_ids if name in waiting]


def _vectors(tx: Tx, encoder: Encoder, keys: list[int]) -> tuple[list[int], Vectors]:
    if encoder.is_model:
        return run_vectors(tx, encoder, keys)
    # Counted as a word, an order number would set two like questions apart.
    questions = read_questions(tx, keys)
    return list(questions), encoder.embed([without_identifiers(q) for q in questions.values()])


def _group(
    vectors: Vectors, nearest: Mapping[int, Nearest], *, by_model: bool
) -> list[tuple[int | None, list[int]]]:
    """Each group's item, if any, and its rows of `vectors`."""
    cut = _CUT_BY_MODEL if by_model else _CUT_BY_WORDS
    under_item: defaultdict[int | None, list[int]] = defaultdict(list)
    groups: list[tuple[int | None, list[int]]] = []
    for rows in _clusters(vectors, cut):
        shared = _shared_item(rows, nearest, cut - _ALLOWANCE)
        rest: list[int] = []
        for row in rows:
            own = nearest.get(row)
            item = own.item_key if own and own.similarity >= cut and own.lead >= _LEAD else shared
            (under_item[item] if item else rest).append(row)
        groups += [(None, part) for part in (_parts(vectors, rest, cut) if by_model else [rest])]
    groups = [(item, rows) for item, rows in [*under_item.items(), *groups] if len(rows) > 1]
    groups.sort(key=lambda group: -len(group[1]))
    return [(item, _typical_first(vectors, rows)) for item, rows in groups]


def _clusters(vectors: Vectors, cut: float) -> list[list[int]]:
    import numpy as np

    from demur.embeddings.clustering import Clusters, cluster

    none_yet = Clusters(vectors[:0], np.zeros(0, np.int64), np.zeros(0, bool))
    found = defaultdict(list)
    for row, label in enumerate(cluster(none_yet, vectors, cut)[1].tolist()):
        found[label].append(row)
    return list(found.values())


def _parts(vectors: Vectors, rows: list[int], cut: float) -> list[list[int]]:
    """Several questions on one subject can reach the cut, though their own wordings are closer."""
    if not 2 < len(rows) < _SURE_SIZE:
        return [rows]
    cosines = vectors[rows] @ vectors[rows].T
    # Neither a question itself nor its repeat is a partner.
    nearest = cosines.max(axis=1, where=cosines < 0.99, initial=0)
    closer = max(cut, float(nearest.mean()) - _GAP)
    return [[rows[n] for n in part] for part in _clusters(vectors[rows], closer)]


def _shared_item(rows: Sequence[int], nearest: Mapping[int, Nearest], least: float) -> int | None:
    """The item that is nearest to most of a cluster's questions, if several agree."""
    near = (nearest[row] for row in rows if row in nearest)
    votes = Counter(each.item_key for each in near if each.similarity >= least)
    return next((key for key, count in votes.items() if count > max(len(rows) / 2, 1)), None)


def _typical_first(vectors: Vectors, rows: list[int]) -> list[int]:
    closeness = vectors[rows] @ vectors[rows].mean(axis=0)
    return [rows[n] for n in (-closeness).argsort(kind="stable")]


def _item_names(tx: Tx, keys: Sequence[int]) -> dict[Any, GroupItem]:
    query = sa.select(golden_items.c.id, golden_items.c.external_id, golden_sets.c.name)
    rows = tx.rows(query.join(golden_sets).where(in_list(tx.session, golden_items.c.id, keys)))
    return {key: GroupItem(item_id, set_name) for key, item_id, set_name in rows}
