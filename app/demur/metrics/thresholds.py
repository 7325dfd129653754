"""The figures at each confidence threshold, for the runs that carry a confidence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.grading.pairing import active_versions
from demur.rules.filters import RunFilters
from demur.rules.rates import FORMULAS, Rate
from demur.rules.thresholds import Scored, judge_draft, standings, sweep
from demur.rules.verdicts import Expectation
from demur.rules.vocabulary import REFUSALS, Grading, Outcome, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.dialect import among
from demur.storage.selection import Condition, run_conditions
from demur.storage.store import Tx
from demur.storage.tables import golden_versions, run_bodies, runs

_BODIES_AT_ONCE = 500
_ANSWERED = runs.c.outcome == Outcome.ANSWERED.value
_REFUSED = runs.c.outcome.in_([str(outcome) for outcome in REFUSALS])
# Only a way to avoid reading most bodies: the words may also stand in a run's metadata.
_MAY_HAVE_DRAFT = sa.exists().where(
    run_bodies.c.run_id == runs.c.id, run_bodies.c.posted.contains(json.dumps("draft"))
)


@dataclass(frozen=True)
class ThresholdPoint:
    threshold: float
    runs: int
    outcomes: dict[Outcome, int]
    verdicts: dict[Verdict, int]
    refusal_accuracy: Rate
    refusal_recall: Rate
    answer_precision: Rate
    answer_recall: Rate
    false_refusal_rate: Rate
    refusal_rate: Rate
    verdict_coverage: Rate


@dataclass(frozen=True)
class HeldBack:
    """An answer that a threshold would have turned into a refusal."""

    run_id: str
    confidence: float
    verdict: str | None
    question: str | None
    output: str | None


def points_at(scored: Sequence[Scored], thresholds: Iterable[float]) -> list[ThresholdPoint]:
    return [
        ThresholdPoint(
            threshold,
            tally.runs,
            {outcome: tally.counts[outcome] for outcome in Outcome},
            {verdict: tally.counts[verdict] for verdict in Verdict},
            **{name: tally.rate(name) for name in FORMULAS},
        )
        for threshold, tally in sweep(scored, thresholds)
    ]


def read_scored(tx: Tx, filters: RunFilters) -> list[Scored]:
    conditions = [*run_conditions(tx, filters), runs.c.confidence.is_not(None)]
    alike = runs.c["confidence", "outcome", "verdict", "golden_item_id"]
    plain = sa.select(*alike, sa.func.count()).where(
        *conditions, _ANSWERED | (_REFUSED & ~_MAY_HAVE_DRAFT)
    )
    scored = [
        Scored(confidence, *standings(outcome, verdict or None), item, count)
        for confidence, outcome, verdict, item, count in tx.rows(plain.group_by(*alike))
    ]
    return [*scored, *_with_drafts(tx, conditions)]


def _with_drafts(tx: Tx, conditions: list[Condition]) -> Iterator[Scored]:
    refusals = tx.rows(sa.select(runs).where(*conditions, _REFUSED, _MAY_HAVE_DRAFT))
    versions = defaultdict(list)
    items = among(tx.session, golden_versions.c.item_id, {r.golden_item_id or 0 for r in refusals})
    for version in tx.rows(active_versions(tx).where(items)):
        versions[version.item_id].append(version)
    for start in range(0, len(refusals), _BODIES_AT_ONCE):
        batch = refusals[start : start + _BODIES_AT_ONCE]
        bodies = load_bodies(tx, [run.id for run in batch])
        for run in batch:
            sent, held = standings(run.outcome, run.verdict or None)
            if (draft := bodies[run.id].posted.get("draft") or "").strip():
                item = _expectation(run, versions[run.golden_item_id])
                sent = (Outcome.ANSWERED, judge_draft(draft, run.verdict or None, item))
            yield Scored(run.confidence, sent, held, run.golden_item_id)


def _expectation(run: sa.Row[Any], versions: Iterable[sa.Row[Any]]) -> Expectation | None:
    """The run's golden item as it then stood, unless reviewers have overruled it."""
    if run.contradicts_golden:
        return None
    for item in versions:
        begun = item.effective_from is None or item.effective_from <= run.started_at
        if begun and (item.effective_to is None or run.started_at < item.effective_to):
            return Expectation(item.answerable, item.answers, item.evidence, Grading(item.grading))
    return None


def read_held_back(tx: Tx, filters: RunFilters, threshold: float, limit: int) -> list[HeldBack]:
    """The nearest to the threshold first, as they are what a small move would change."""
    found = tx.rows(
        sa.select(*runs.c["id", "external_id", "confidence", "verdict"])
        .where(*run_conditions(tx, filters), _ANSWERED, runs.c.confidence < threshold)
        .order_by(runs.c.confidence.desc(), runs.c.id.desc())
        .limit(limit)
    )
    said = {key: body.transcript for key, body in load_bodies(tx, [r.id for r in found]).items()}
    return [
        HeldBack(name, confidence, verdict or None, said[key].input, said[key].output)
        for key, name, confidence, verdict in found
    ]
