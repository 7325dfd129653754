"""The golden items whose questions are most like a run's. They are suggestions, never verdicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import sqlalchemy as sa

from demur.embeddings.backlog import item_questions
from demur.embeddings.encoders import Encoder
from demur.embeddings.vectors import run_vectors
from demur.golden.items import StoredItem, stored_items, versions
from demur.golden.sets import IS_CURRENT
from demur.storage.dialect import in_list
from demur.storage.search_terms import content_terms, resemblance
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, golden_wordings

_TERMS_TO_TRY = 6
_SHORTLIST = 40
# Below these, two questions share little more than a word by chance, or than a broad subject.
_LEAST_RESEMBLANCE, _LEAST_COSINE = 0.25, 0.4


@dataclass(frozen=True)
class SimilarItem:
    item: StoredItem
    similarity: float
    # The item's question or wording that is nearest.
    wording: str


@dataclass(frozen=True)
class Nearest:
    item_key: int
    similarity: float
    # How much less similar the next item is.
    lead: float


# An item's key, with its similarity and nearest wording. Best first.
_Ranking = dict[int, tuple[float, str]]


def similar_items(
    tx: Tx,
    encoder: Encoder,
    question: str,
    limit: int = 3,
    run_key: int | None = None,
    *,
    only_close: bool = True,
) -> list[SimilarItem]:
    """Distinct, and best first. `run_key` is the run that asked, whose vector may be stored."""
    ranking, least = _by_meaning(tx, encoder, question, run_key, limit), _LEAST_COSINE
    if not ranking:
        ranking, least = _by_words(tx, question), _LEAST_RESEMBLANCE
    keys = [key for key, (score, _) in ranking.items() if score >= least or not only_close][:limit]
    chosen = in_list(tx.session, golden_versions.c.item_id, keys)
    rows = tx.rows(versions(tx).where(chosen, IS_CURRENT)) if keys else []
    items = {row.item_id: item for row, item in zip(rows, stored_items(tx, rows), strict=True)}
    return [SimilarItem(items[key], *ranking[key]) for key in keys]


def best_items(tx: Tx, encoder: Encoder, run_keys: Iterable[int]) -> dict[int, Nearest]:
    """The nearest item to each of the runs that have a vector."""
    from demur.embeddings.item_index import read_index

    index, best = read_index(tx, encoder), {}
    for key, vector in zip(*run_vectors(tx, encoder, run_keys), strict=True):
        if two := list(islice(index.nearest(vector), 2)):
            lead = two[0].similarity - (two[1].similarity if two[1:] else 0)
            best[key] = Nearest(two[0].item_key, two[0].similarity, lead)
    chosen = in_list(tx.session, golden_versions.c.item_id, {n.item_key for n in best.values()})
    current = set(tx.values(sa.select(golden_versions.c.item_id).where(chosen, IS_CURRENT)))
    return {key: nearest for key, nearest in best.items() if nearest.item_key in current}


def _by_meaning(
    tx: Tx, encoder: Encoder, question: str, run_key: int | None, limit: int
) -> _Ranking:
    """Empty if the items have no vectors yet, or if the question would have to wait for one."""
    if not encoder.is_model:
        return {}
    from demur.embeddings.item_index import read_index

    _, vectors = run_vectors(tx, encoder, [] if run_key is None else [run_key])
    if not len(vectors):
        if encoder.is_remote:
            return {}
        vectors = encoder.embed([question])
    # A few more than are wanted, in case some have just been deleted.
    near = list(islice(read_index(tx, encoder).nearest(vectors[0]), limit + 10))
    rows = _questions_of(tx, [each.item_key for each in near])
    wordings = {(row.item_id, row.question_key): row.question for row in rows}
    return {
        each.item_key: (each.similarity, wording)
        for each in near
        if (wording := wordings.get((each.item_key, each.question_key)))
    }


def _by_words(tx: Tx, question: str) -> _Ranking:
    if not (terms := content_terms(question)):
        return {}
    longest = sorted(terms, key=lambda term: (-len(term), term))[:_TERMS_TO_TRY]
    # A term is letters and digits, so it holds no wildcard.
    given = {f"term_{n}": f"%{term}%" for n, term in enumerate(longest)}
    keys = [
        key
        for table in (golden_versions, golden_wordings)
        for key in tx.values(_shortlist(table, len(longest)), project=tx.project.id, **given)
    ]
    scored = sorted(
        (-resemblance(terms, content_terms(row.question)), row.item_id, row.question)
        for row in _questions_of(tx, keys)
    )
    ranking: _Ranking = {}
    for negated, key, wording in scored:
        if negated:
            ranking.setdefault(key, (round(-negated, 3), wording))
    return ranking


def _questions_of(tx: Tx, item_keys: list[int]) -> list[sa.Row[int, int, str]]:
    return tx.rows(item_questions(tx, lambda t: in_list(tx.session, t.c.item_id, item_keys)))


@cache
def _shortlist(table: sa.Table, terms: int) -> sa.Select[int, int]:
    """The items whose questions, or whose wordings, hold the most of some terms."""
    question = table.c.folded_question
    hits = [sa.cast(question.like(sa.bindparam(f"term_{n}")), sa.Integer) for n in range(terms)]
    shared = sum(hits[1:], hits[0]).label("shared")
    sets = sa.select(golden_sets.c.id).where(golden_sets.c.project_id == sa.bindparam("project"))
    return (
        sa.select(table.c.item_id, shared)
        .join(golden_items, golden_items.c.id == table.c.item_id)
        .where(golden_items.c.set_id.in_(sets))
        .where(IS_CURRENT if table is golden_versions else sa.true())
        .order_by(shared.desc(), table.c.id)
        .limit(_SHORTLIST)
    )
