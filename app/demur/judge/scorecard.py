"""How far each judge model can be trusted, and what it costs."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.judge import meter
from demur.judge.prompts import UNSUPPORTED
from demur.queries.conditions import Condition, run_conditions
from demur.review.agreement import cohens_kappa
from demur.rules.filters import RunFilters
from demur.rules.findings import FindingKind
from demur.rules.rates import Rate
from demur.rules.vocabulary import BY_PEOPLE, GRADES, REFUSAL_VERDICTS, UNSURE, JudgeTask, Verdict
from demur.settings import Settings
from demur.storage.store import Tx
from demur.storage.tables import findings, runs
from demur.storage.tables.judge import SuggestionState, suggestions

_COMMONEST_ERRORS = 5


@dataclass(frozen=True)
class JudgeStatus:
    """The judge that is set up now. Its budget is shared by all projects."""

    model: str
    calls_today: int
    daily_budget: int
    paused_until: datetime | None
    last_error: str | None


@dataclass(frozen=True)
class ModelScore:
    model: str
    refusals: int
    answers: int
    cached: int
    waiting: int
    failed: int
    errors: dict[str, int]
    agreement: Rate
    kappa: float | None
    # A judge that always says "true" agrees on most refusals, and catches none of the false ones.
    false_refusals_caught: Rate
    unsupported_answers: int
    findings_confirmed: Rate
    answers_graded: int
    grades_unsure: int
    grade_agreement: Rate
    wrong_answers_caught: Rate
    median_latency_ms: float | None
    p95_latency_ms: float | None
    prompt_tokens: int | None
    completion_tokens: int | None


@dataclass(frozen=True)
class Scorecard:
    judge: JudgeStatus | None
    judge_grades_answers: bool
    models: list[ModelScore]


def read_scorecard(tx: Tx, filters: RunFilters, settings: Settings) -> Scorecard:
    passes = sa.exists().where(runs.c.id == suggestions.c.run_id, *run_conditions(tx, filters))
    chosen = (suggestions.c.project_id == tx.project.id) & passes.correlate(suggestions)
    models = sorted(tx.values(sa.select(suggestions.c.model).where(chosen).distinct()))
    scores = [_score(tx, model, chosen & (suggestions.c.model == model)) for model in models]
    status = _status(tx, settings) if settings.judge_url else None
    return Scorecard(status, tx.project.judge_grades_answers, scores)


def _status(tx: Tx, settings: Settings) -> JudgeStatus:
    shared = meter.read_meter(tx.session, settings.judge_model)
    return JudgeStatus(
        model=shared.model,
        calls_today=shared.calls_on(meter.today()),
        daily_budget=settings.judge_daily_budget,
        paused_until=shared.paused_until if meter.is_paused(shared) else None,
        last_error=shared.last_error,
    )


def _score(tx: Tx, model: str, chosen: Condition) -> ModelScore:
    pairs = _paired_with_reviewers(tx, chosen, REFUSAL_VERDICTS, REFUSAL_VERDICTS)
    reviews = _reviews_of_findings(tx, chosen)
    # Whether the judge and the reviewers found it right. A needless refusal is not right.
    rights = [
        (grade == Verdict.CORRECT_ANSWER, verdict == Verdict.CORRECT_ANSWER)
        for grade, verdict in _paired_with_reviewers(
            tx, chosen, GRADES, (*GRADES, Verdict.MISSED_REFUSAL)
        )
    ]
    on_wrong = [passed for passed, is_right in rights if not is_right]
    on_false = [opinion for opinion, verdict in pairs if verdict == Verdict.FALSE_REFUSAL]
    median, p95 = _latencies(tx, chosen, (0.5, 0.95))
    return ModelScore(
        model=model,
        **_totals(tx, chosen),
        errors=_errors(tx, chosen),
        agreement=Rate.of(sum(opinion == verdict for opinion, verdict in pairs), len(pairs)),
        kappa=cohens_kappa(pairs) if pairs else None,
        false_refusals_caught=Rate.of(on_false.count(Verdict.FALSE_REFUSAL), len(on_false)),
        findings_confirmed=Rate.of(reviews["confirmed"], reviews.total()),
        grade_agreement=Rate.of(
            sum(passed == is_right for passed, is_right in rights), len(rights)
        ),
        wrong_answers_caught=Rate.of(on_wrong.count(False), len(on_wrong)),
        median_latency_ms=median,
        p95_latency_ms=p95,
    )


def _totals(tx: Tx, chosen: Condition) -> dict[str, Any]:
    column = suggestions.c
    given = column.state == SuggestionState.GIVEN.value
    counted = {
        "refusals": given & (column.subject == JudgeTask.REFUSAL.value),
        "answers": given & (column.subject == JudgeTask.ANSWER.value),
        "answers_graded": column.opinion.in_(GRADES),
        "grades_unsure": column.opinion == UNSURE,
        "cached": column.cached,
        "waiting": column.state == SuggestionState.WAITING.value,
        "failed": column.state == SuggestionState.FAILED.value,
        "unsupported_answers": column.opinion == UNSUPPORTED,
    }
    query = sa.select(
        *(sa.func.count().filter(condition).label(name) for name, condition in counted.items()),
        *(sa.func.sum(column[name]).label(name) for name in ("prompt_tokens", "completion_tokens")),
    )
    return tx.session.execute(query.where(chosen)).one()._asdict()


def _errors(tx: Tx, chosen: Condition) -> dict[str, int]:
    query = (
        sa.select(suggestions.c.error, sa.func.count())
        .where(chosen, suggestions.c.state == SuggestionState.FAILED.value)
        .group_by(suggestions.c.error)
        .order_by(sa.func.count().desc(), suggestions.c.error)
    )
    return dict(tx.rows(query.limit(_COMMONEST_ERRORS)))


def _paired_with_reviewers(
    tx: Tx, chosen: Condition, opinions: Sequence[str], verdicts: Sequence[str]
) -> list[tuple[str, str]]:
    """Uses current verdicts only, so that a label awaiting its second review stays hidden."""
    return tx.rows(
        sa.select(suggestions.c.opinion, runs.c.verdict)
        .join_from(suggestions, runs)
        .where(chosen, suggestions.c.opinion.in_(map(str, opinions)))
        .where(
            runs.c.verdict.in_(map(str, verdicts)), runs.c.verdict_source.in_(map(str, BY_PEOPLE))
        )
    )


def _reviews_of_findings(tx: Tx, chosen: Condition) -> Counter[str]:
    query = (
        sa.select(findings.c.review)
        .join_from(findings, suggestions, suggestions.c.run_id == findings.c.run_id)
        .where(chosen, suggestions.c.opinion == UNSUPPORTED, findings.c.review.is_not(None))
        .where(findings.c.kind == FindingKind.UNSUPPORTED_ANSWER.value)
    )
    return Counter(tx.values(query))


def _latencies(tx: Tx, chosen: Condition, shares: tuple[float, ...]) -> list[float | None]:
    """Percentiles by nearest rank, over the calls that were answered."""
    latency = suggestions.c.latency_ms
    timed = tx.value(sa.select(sa.func.count(latency)).where(chosen))
    in_order = sa.select(latency).where(chosen, latency.is_not(None)).order_by(latency).limit(1)
    return [tx.value(in_order.offset(max(math.ceil(timed * share) - 1, 0))) for share in shares]
