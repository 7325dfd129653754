"""The golden items that reviewers keep contradicting."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.golden.items import StoredItem, stored_item, versions
from demur.grading.verdicts import Expectation, judge_by_golden
from demur.rules.answerability import is_answerable
from demur.rules.golden_item import period_name
from demur.rules.vocabulary import BY_PEOPLE, Outcome, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import golden_sets, golden_versions, labels, retractions, runs

# The cause that a reviewer gave with a run's standing verdict.
REVIEWERS_CAUSE = (
    sa.select(labels.c.reason_code)
    .outerjoin(retractions)
    .where(labels.c.run_id == runs.c.id, labels.c.verdict == runs.c.verdict)
    .where(retractions.c.label_id.is_(None))
    .order_by(labels.c.id.desc())
    .limit(1)
    .scalar_subquery()
    .label("cause")
)
_BEGINS, _ENDS = golden_versions.c["effective_from", "effective_to"]
_REVIEWED_IN_PERIOD = sa.and_(
    runs.c.golden_item_id == golden_versions.c.item_id,
    runs.c.verdict_source.in_(list(map(str, BY_PEOPLE))),
    ~runs.c.superseded,
    _BEGINS.is_(None) | (runs.c.started_at >= _BEGINS),
    _ENDS.is_(None) | (runs.c.started_at < _ENDS),
)
_RUNS_READ = 30


@dataclass(frozen=True)
class Contradiction:
    """One period of an item."""

    item: StoredItem
    effective_to: datetime | None
    contradicted: int
    reviewed: int
    # Most reviewers disagree with `answerable`, so flipping that field would correct the period.
    can_flip: bool

    @property
    def period(self) -> str:
        return period_name(self.item.effective_from)


def contradicted_items(tx: Tx, set_name: str | None = None, limit: int = 20) -> list[Contradiction]:
    """Most often contradicted first."""
    against = sa.func.count().filter(runs.c.contradicts_golden)
    counts = (
        sa.select(golden_versions.c.id, against.label("against"), sa.func.count().label("total"))
        .join(runs, _REVIEWED_IN_PERIOD)
        .where(runs.c.project_id == tx.project.id, runs.c.golden_item_id.is_not(None))
        .where(golden_versions.c.active)
        .group_by(golden_versions.c.id)
        .having(against > 0)
        .subquery()
    )
    query = (
        versions(tx)
        .join(counts, counts.c.id == golden_versions.c.id)
        .add_columns(*counts.c["against", "total"])
        .where(golden_sets.c.name == set_name if set_name else sa.true())
        .order_by(counts.c.against.desc(), golden_versions.c.id)
    )
    return [
        Contradiction(stored_item(row), row.effective_to, row.against, row.total, _flips(tx, row))
        for row in tx.rows(query.limit(limit))
    ]


def _flips(tx: Tx, version: sa.Row[Any]) -> bool:
    columns = runs.c["id", "verdict", "reported_reason_code", "text_dropped_at"]
    reviewed = tx.rows(
        sa.select(*columns, REVIEWERS_CAUSE)
        .join_from(runs, golden_versions, _REVIEWED_IN_PERIOD)
        .where(golden_versions.c.id == version.id)
        .order_by(runs.c.id.desc())
        .limit(_RUNS_READ)
    )
    said = {r.id: is_answerable(r.verdict, r.cause, r.reported_reason_code) for r in reviewed}
    unclear = [r.id for r in reviewed if said[r.id] is None and not r.text_dropped_at]
    expected = Expectation(version.answerable, version.answers, version.evidence)
    for key, body in load_bodies(tx, unclear).items():
        # A refusal that was right though retrieval did not fail is about the question.
        by_item = judge_by_golden(Outcome.REFUSED, body.transcript, expected)
        if by_item.verdict == Verdict.FALSE_REFUSAL and not by_item.maybe_retrieval_miss:
            said[key] = False
    votes = Counter(said.values())
    return votes[not version.answerable] > votes[version.answerable]
