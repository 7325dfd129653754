"""The golden items whose questions are most like a run's."""

from functools import cache

import sqlalchemy as sa

from demur.golden.items import StoredItem, stored_item, versions
from demur.golden.sets import IS_CURRENT
from demur.storage.dialect import in_list
from demur.storage.search_terms import content_terms, resemblance
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions

_TERMS_TO_TRY = 6
_SHORTLIST = 40
# Below this, two questions share little more than a word by chance.
_LEAST_RESEMBLANCE = 0.25


def nearest_items(tx: Tx, question: str, limit: int = 3) -> list[StoredItem]:
    terms = content_terms(question)
    if not terms:
        return []
    longest = sorted(terms, key=lambda term: (-len(term), term))[:_TERMS_TO_TRY]
    shortlist = _shortlist(len(longest))
    # A term is letters and digits, so it holds no wildcard.
    given = {f"term_{n}": f"%{term}%" for n, term in enumerate(longest)}
    keys = tx.values(shortlist, project=tx.project.id, **given)
    query = versions(tx).where(in_list(tx.session, golden_versions.c.id, keys))
    rows = sorted(tx.rows(query), key=lambda row: keys.index(row.id))
    scored = [(resemblance(terms, content_terms(row.question)), row) for row in rows]
    scored.sort(key=lambda pair: -pair[0])
    return [stored_item(row) for score, row in scored[:limit] if score >= _LEAST_RESEMBLANCE]


@cache
def _shortlist(terms: int) -> sa.Select[int, int]:
    """The versions whose questions hold the most of some terms."""
    question = golden_versions.c.folded_question
    hits = [sa.cast(question.like(sa.bindparam(f"term_{n}")), sa.Integer) for n in range(terms)]
    shared = sum(hits[1:], hits[0]).label("shared")
    sets = sa.select(golden_sets.c.id).where(golden_sets.c.project_id == sa.bindparam("project"))
    return (
        sa.select(golden_versions.c.id, shared)
        .join(golden_items)
        .where(IS_CURRENT, golden_items.c.set_id.in_(sets))
        .order_by(shared.desc(), golden_versions.c.id)
        .limit(_SHORTLIST)
    )
