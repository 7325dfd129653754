"""The figures at each confidence threshold, for the runs that carry a confidence."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import sqlalchemy as sa

from demur.grading.candidates import active_versions
from demur.grading.verdicts import Expectation
from demur.metrics.figures import MeasuredFigures
from demur.metrics.threshold_sweep import Scored, judge_draft, standings, sweep
from demur.queries.conditions import Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.rates import FORMULAS, WORST_CASES, Reading, is_retrieval_miss
from demur.rules.vocabulary import REFUSALS, Grading, Outcome, Verdict
from demur.storage.bodies import Body, load_bodies, may_have
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import golden_versions, runs
from demur.storage.tables.golden import TakenAs, frozen_pairings

_BODIES_AT_ONCE = 500
_ANSWERED = runs.c.outcome == Outcome.ANSWERED.value
_REFUSED = runs.c.outcome.in_([str(outcome) for outcome in REFUSALS])
_IS_FROZEN_DRAFT = frozen_pairings.c.taken_as == TakenAs.DRAFT.value
_MAY_HAVE_DRAFT = may_have("draft") | sa.exists().where(
    frozen_pairings.c.run_id == runs.c.id, _IS_FROZEN_DRAFT
)
_TO_SCORE = runs.c[
    *("id", "external_id", "started_at", "confidence", "outcome", "verdict"),
    *("reason_code", "golden_item_id", "contradicts_golden"),
]


@dataclass(frozen=True)
class ThresholdPoint(MeasuredFigures):
    threshold: float

    def reading(self, name: str) -> Reading:
        rate, ungraded = self.rate(name), self.verdicts[Verdict.UNGRADED_ANSWER]
        worst = Reading.of(rate.without(ungraded)) if ungraded and name in WORST_CASES else None
        return replace(Reading.of(rate), worst=worst)


@dataclass(frozen=True)
class HeldBack:
    """An answer that a threshold would have turned into a refusal."""

    run_id: str
    confidence: float
    verdict: str | None
    question: str | None
    output: str | None


@dataclass(frozen=True)
class RunAtThreshold:
    """A run, with the outcome and the verdict that it would have had at a threshold."""

    run_id: str
    confidence: float
    outcome: str
    verdict: str | None
    question: str | None
    output: str | None


def points_at(scored: Sequence[Scored], thresholds: Iterable[float]) -> list[ThresholdPoint]:
    return [
        ThresholdPoint(
            tally.runs,
            {outcome: tally.counts[outcome] for outcome in Outcome},
            {verdict: tally.counts[verdict] for verdict in Verdict},
            **{name: tally.rate(name) for name in FORMULAS},
            threshold=threshold,
        )
        for threshold, tally in sweep(scored, thresholds)
    ]


def read_scored(tx: Tx, filters: RunFilters) -> list[Scored]:
    conditions = [*run_conditions(tx, filters), runs.c.confidence.is_not(None)]
    alike = runs.c["confidence", "outcome", "verdict", "reason_code", "golden_item_id"]
    plain = sa.select(*alike, sa.func.count()).where(
        *conditions, _ANSWERED | (_REFUSED & ~_MAY_HAVE_DRAFT)
    )
    scored = [
        Scored(
            confidence,
            *standings(outcome, verdict or None),
            item,
            count,
            is_retrieval_miss(verdict, reason),
        )
        for confidence, outcome, verdict, reason, item, count in tx.rows(plain.group_by(*alike))
    ]
    return [*scored, *_with_drafts(tx, conditions)]


def _with_drafts(tx: Tx, conditions: list[Condition]) -> Iterator[Scored]:
    refusals = sa.select(*_TO_SCORE).where(*conditions, _REFUSED, _MAY_HAVE_DRAFT)
    alike = Counter(scored for _, scored in _score_each(tx, refusals))
    return (replace(scored, runs=count) for scored, count in alike.items())


def _score_each(tx: Tx, query: sa.Select[Any]) -> Generator[tuple[sa.Row[Any], Scored]]:
    with tx.session.execute(query, execution_options={"yield_per": _BODIES_AT_ONCE}) as result:
        for batch in result.partitions():
            drafts = _judge_drafts(tx, [run for run in batch if run.outcome in REFUSALS])
            for run in batch:
                sent, held = standings(run.outcome, run.verdict or None)
                if run.id in drafts:
                    sent = (Outcome.ANSWERED, drafts[run.id])
                is_miss = is_retrieval_miss(run.verdict, run.reason_code)
                yield run, Scored(run.confidence, sent, held, run.golden_item_id, 1, is_miss)


def _judge_drafts(tx: Tx, refusals: Sequence[sa.Row[Any]]) -> dict[int, str | None]:
    """Verdicts on the drafts of these refusals, including drafts whose text was dropped."""
    keys, versions = [run.id for run in refusals], defaultdict(list)
    items = in_list(
        tx.session, golden_versions.c.item_id, {r.golden_item_id or 0 for r in refusals}
    )
    for version in tx.rows(active_versions(tx).where(items)):
        versions[version.item_id].append(version)
    kept = sa.select(*frozen_pairings.c["run_id", "verdict"]).where(_IS_FROZEN_DRAFT)
    frozen = dict(tx.rows(kept.where(in_list(tx.session, frozen_pairings.c.run_id, keys))))
    bodies, judged = load_bodies(tx, keys), {}
    for run in refusals:
        if run.id in frozen:
            by_item = frozen[run.id] if run.verdict and not run.contradicts_golden else None
            judged[run.id] = by_item or judge_draft("", run.verdict or None, None)
        elif (draft := bodies[run.id].posted.get("draft") or "").strip():
            item = _expectation(run, versions[run.golden_item_id])
            judged[run.id] = judge_draft(draft, run.verdict or None, item)
    return judged


def _expectation(run: sa.Row[Any], versions: Iterable[sa.Row[Any]]) -> Expectation | None:
    """The version of the golden item in effect for the run, unless reviewers overruled it."""
    if run.contradicts_golden:
        return None
    for item in versions:
        begun = item.effective_from is None or item.effective_from <= run.started_at
        if begun and (item.effective_to is None or run.started_at < item.effective_to):
            return Expectation(
                item.answerable, item.answers, item.evidence, Grading(item.grading), item.question
            )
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


def read_runs_behind(
    tx: Tx, filters: RunFilters, threshold: float, rate: str, limit: int, offset: int = 0
) -> list[RunAtThreshold]:
    """The runs in a rate's denominator at a threshold, newest first. No filter can select them."""
    query = (
        sa.select(*_TO_SCORE)
        .where(*run_conditions(tx, filters), runs.c.confidence.is_not(None), _ANSWERED | _REFUSED)
        .order_by(runs.c.started_at.desc(), runs.c.id.desc())
    )
    kinds = set(FORMULAS[rate].denominator)
    with closing(_score_each(tx, query)) as every:
        at_threshold = ((run, scored, scored.at(threshold)) for run, scored in every)
        counted = (
            (run, its) for run, scored, its in at_threshold if kinds & set(scored.kinds(its))
        )
        found = list(islice(counted, offset, offset + limit))
    bodies = load_bodies(tx, [run.id for run, _ in found])
    return [
        RunAtThreshold(
            run.external_id, run.confidence, *standing, *_question_and_reply(bodies[run.id])
        )
        for run, standing in found
    ]


def _question_and_reply(body: Body) -> tuple[str | None, str | None]:
    said = body.transcript
    return said.input, body.posted.get("draft") or said.output or said.reason
