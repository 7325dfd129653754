"""The articles to write or fix: right refusals that better context would have spared."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from pydantic_core import to_json

from demur.formats.delimited import write_table
from demur.metrics.one_source import one_source
from demur.rules.filters import RunFilters
from demur.rules.topics import group_by_topic, question_in
from demur.rules.vocabulary import ReasonCode, Source, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.selection import run_conditions
from demur.storage.store import Tx
from demur.storage.tables import runs

ACTIONS = {
    ReasonCode.INSUFFICIENT_CONTEXT: "Write an article",
    ReasonCode.RETRIEVAL_MISS: "Fix retrieval",
    ReasonCode.CONTRADICTORY_CONTEXT: "Reconcile the articles",
}
MOST_GROUPED = 5000
_BODIES_AT_ONCE = 100
_QUESTION_CHARACTERS = 500


@dataclass(frozen=True)
class GapRun:
    id: str
    input: str
    reason_code: ReasonCode
    started_at: datetime


@dataclass(frozen=True)
class KnowledgeGap:
    # The most usual wording of the question.
    topic: str
    refusals: int
    reasons: dict[ReasonCode, int]
    action: str
    last_seen: datetime
    runs: list[GapRun]


@dataclass(frozen=True)
class KnowledgeGaps:
    source: Source
    refusals: int
    # Fewer than `refusals` where only the newest were grouped.
    grouped: int
    items: list[KnowledgeGap]


def find_gaps(tx: Tx, filters: RunFilters) -> KnowledgeGaps:
    source = one_source(tx, filters)
    conditions = [
        *run_conditions(tx, filters.replace(source=source)),
        runs.c.verdict == Verdict.TRUE_REFUSAL.value,
        runs.c.reason_code.in_(map(str, ACTIONS)),
    ]
    total = tx.value(sa.select(sa.func.count()).select_from(runs).where(*conditions))
    found = list(_newest(tx, conditions))
    groups = group_by_topic((run, run.input) for run in found)
    return KnowledgeGaps(source, total, len(found), [_gap(group) for group in groups])


def _newest(tx: Tx, conditions: list[sa.ColumnElement[bool]]) -> Iterator[GapRun]:
    rows = tx.rows(
        sa.select(runs.c.id, runs.c.external_id, runs.c.reason_code, runs.c.started_at)
        .where(*conditions)
        .order_by(runs.c.started_at.desc(), runs.c.id.desc())
        .limit(MOST_GROUPED)
    )
    for at in range(0, len(rows), _BODIES_AT_ONCE):
        batch = rows[at : at + _BODIES_AT_ONCE]
        bodies = load_bodies(tx, [row.id for row in batch])
        for row in batch:
            question = (bodies[row.id].transcript.input or "")[:_QUESTION_CHARACTERS]
            yield GapRun(row.external_id, question, ReasonCode(row.reason_code), row.started_at)


def _gap(group: list[GapRun]) -> KnowledgeGap:
    wordings = Counter(question_in(run.input) for run in group)
    topic = min(wordings, key=lambda wording: (-wordings[wording], len(wording)))
    reasons = dict(Counter(run.reason_code for run in group).most_common())
    newest_first = sorted(group, key=lambda run: run.started_at, reverse=True)
    action = ACTIONS[next(iter(reasons))]
    return KnowledgeGap(
        topic, len(group), reasons, action, newest_first[0].started_at, newest_first
    )


def write_jsonl(gaps: list[KnowledgeGap]) -> Iterator[str]:
    return (to_json(gap).decode() + "\n" for gap in gaps)


def write_csv(gaps: list[KnowledgeGap]) -> Iterator[str]:
    header = ["topic", "refusals", "action", *ACTIONS, "last_seen", "run_ids"]
    return write_table(header, map(_cells, gaps))


def _cells(gap: KnowledgeGap) -> list[str]:
    reasons = [str(gap.reasons.get(reason, 0)) for reason in ACTIONS]
    run_ids = to_json([run.id for run in gap.runs]).decode()
    return [gap.topic, str(gap.refusals), gap.action, *reasons, gap.last_seen.isoformat(), run_ids]
