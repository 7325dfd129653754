"""The articles to write or fix: true refusals that better context would have prevented."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from pydantic_core import to_json

from demur.formats.delimited import write_table
from demur.metrics.topics import group_by_topic, question_in
from demur.queries.conditions import default_source
from demur.queries.counts import tally
from demur.queries.run_list import load_rows, newest_keys
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import ReasonCode, Source, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx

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
    # Fewer than `refusals` where only the newest were grouped, or some have no text.
    grouped: int
    items: list[KnowledgeGap]


def find_gaps(tx: Tx, filters: RunFilters) -> KnowledgeGaps:
    source = default_source(tx, filters)
    reasons = [str(each) for each in ACTIONS if each in (filters.reason_code or ACTIONS)]
    if not reasons or (filters.verdict and Verdict.TRUE_REFUSAL not in filters.verdict):
        return KnowledgeGaps(source, 0, 0, [])
    gaps = filters.replace(source=source, verdict=[Verdict.TRUE_REFUSAL.value], reason_code=reasons)
    total, found = tally(tx, gaps, repeats=False).runs, list(_newest(tx, gaps))
    groups = group_by_topic((run, run.input) for run in found)
    return KnowledgeGaps(source, total, len(found), [_gap(group) for group in groups])


def _newest(tx: Tx, filters: RunFilters) -> Iterator[GapRun]:
    newest = load_rows(tx, newest_keys(tx, filters, MOST_GROUPED))
    rows = [row for row in newest if row.text_dropped_at is None]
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
