"""The golden items whose questions are most like a run's."""

import sqlalchemy as sa

from demur.golden.items import StoredItem, stored_item, versions
from demur.golden.sets import IS_CURRENT
from demur.rules.search_terms import content_terms, resemblance
from demur.storage.store import Tx
from demur.storage.tables import golden_versions

_TERMS_TO_TRY = 8
_SHORTLIST = 100
# Below this, two questions share little more than a word by chance.
_LEAST_RESEMBLANCE = 0.25


def nearest_items(tx: Tx, question: str, limit: int = 3) -> list[StoredItem]:
    terms = content_terms(question)
    if not terms:
        return []
    longest = sorted(terms, key=lambda term: (-len(term), term))[:_TERMS_TO_TRY]
    hits = [golden_versions.c.folded_question.contains(t, autoescape=True) for t in longest]
    shared = sum((sa.case((hit, 1), else_=0) for hit in hits), start=sa.literal(0))
    query = versions(tx).where(IS_CURRENT, sa.or_(*hits))
    rows = tx.rows(query.order_by(shared.desc(), golden_versions.c.id).limit(_SHORTLIST))
    scored = [(resemblance(terms, content_terms(row.question)), row) for row in rows]
    scored.sort(key=lambda pair: -pair[0])
    return [stored_item(row) for score, row in scored[:limit] if score >= _LEAST_RESEMBLANCE]
