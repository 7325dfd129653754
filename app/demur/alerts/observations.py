"""Reading the figures that a rule watches."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur.alerts import signals
from demur.alerts.signals import AlertKind, Signal
from demur.metrics.estimates.inclusion import last_draw_at
from demur.metrics.figures import Figures, FigureTable
from demur.queries.conditions import count_doubtful_times, run_conditions
from demur.queries.counts import tally
from demur.rules.filters import NONE, RunFilters
from demur.rules.findings import FindingKind
from demur.rules.instants import MICROSECOND
from demur.rules.vocabulary import REFUSAL_VERDICTS, REFUSALS
from demur.storage.store import Tx
from demur.storage.tables import AlertRule, findings, labels, retractions, runs


@dataclass(frozen=True)
class Observation:
    signal: Signal
    # The filters that select the runs behind the figure.
    runs: RunFilters
    subject: str = ""


def observe(tx: Tx, rule: AlertRule, at: datetime) -> list[Observation]:
    window = RunFilters.model_validate(
        {"source": rule.source, "agent": rule.agent, "environment": rule.environment}
    ).replace(start=at - timedelta(hours=rule.window_hours), end=at + MICROSECOND)
    if count_doubtful_times(tx, RunFilters()):
        window = window.replace(doubtful_time=False)
    return _OBSERVERS[AlertKind(rule.kind)](tx, rule, window)


def _accuracy(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    accuracy = Figures(**FigureTable(tx, window).fields()).reading("refusal_accuracy")
    signal = signals.accuracy_signal(accuracy, rule.threshold or 0, rule.min_runs)
    return [Observation(signal, window.replace(verdict=list(REFUSAL_VERDICTS)))]


def _unanswered(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    figures = Figures(**FigureTable(tx, window).fields())
    if _lacks_sample(figures) and window.start and (drawn_at := last_draw_at(tx)):
        # Runs since the last draw have no sample, so try the runs before it.
        earlier = window.replace(end=max(drawn_at, window.start))
        if (until_then := Figures(**FigureTable(tx, earlier).fields())).runs:
            window, figures = earlier, until_then
    reading = None if _lacks_sample(figures) else figures.reading("unanswered_rate")
    signal = signals.unanswered_signal(reading, rule.threshold or 0, rule.min_runs)
    return [Observation(signal, window.replace(unanswered=True))]


def _lacks_sample(figures: Figures) -> bool:
    return any(figures.unsampled.values())


def _spike(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    recent, usual = (tally(tx, span).rate("refusal_rate") for span in (window, _before(window)))
    signal = signals.spike_signal(recent, usual, rule.threshold or 0, rule.min_runs)
    return [Observation(signal, window.replace(outcome=list(REFUSALS)))]


def _backlog(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    unjudged = window.replace(outcome=list(REFUSALS), verdict=[NONE])
    waiting = unjudged.replace(start=None, end=None)
    growth = tally(tx, unjudged, repeats=False).runs - _older_runs_judged(tx, window)
    size = tally(tx, waiting, repeats=False).runs
    signal = signals.backlog_signal(size, growth, rule.threshold or 0, rule.min_runs)
    return [Observation(signal, waiting)]


def _older_runs_judged(tx: Tx, window: RunFilters) -> int:
    """The refusals that were waiting when the window opened, and have been labelled since."""
    older = window.replace(start=None, end=window.start, verdict=list(REFUSAL_VERDICTS))
    taken_back = sa.select(retractions.c.label_id).where(retractions.c.created_at < window.start)
    first_labelled = (
        sa.select(labels.c.run_id)
        .where(labels.c.project_id == tx.project.id, labels.c.id.not_in(taken_back))
        .group_by(labels.c.run_id)
        .having(sa.func.min(labels.c.created_at) >= window.start)
    )
    query = sa.select(sa.func.count()).select_from(runs).where(*run_conditions(tx, older))
    return int(
        tx.value(query.where(runs.c.golden_verdict.is_(None), runs.c.id.in_(first_labelled)))
    )


def _findings(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    recent, earlier = _runs_by_finding(tx, window), _runs_by_finding(tx, _before(window))
    return [
        Observation(
            signals.finding_signal(kind, recent.get(kind, 0), earlier.get(kind, 0), rule.min_runs),
            window.replace(finding=[kind]),
            kind,
        )
        for kind in map(str, FindingKind)
    ]


def _runs_by_finding(tx: Tx, filters: RunFilters) -> dict[str, int]:
    query = (
        sa.select(findings.c.kind, sa.func.count(findings.c.run_id.distinct()))
        .join(runs, runs.c.id == findings.c.run_id)
        .where(findings.c.project_id == tx.project.id, *run_conditions(tx, filters))
        .where(findings.c.review.is_distinct_from("dismissed"))
        .group_by(findings.c.kind)
    )
    return dict(tx.rows(query))


def _before(window: RunFilters) -> RunFilters:
    start = window.start and window.start - timedelta(days=signals.BASELINE_DAYS)
    return window.replace(start=start, end=window.start)


_OBSERVERS: dict[AlertKind, Callable[[Tx, AlertRule, RunFilters], list[Observation]]] = {
    AlertKind.ACCURACY_FLOOR: _accuracy,
    AlertKind.UNANSWERED_CEILING: _unanswered,
    AlertKind.REFUSAL_SPIKE: _spike,
    AlertKind.BACKLOG: _backlog,
    AlertKind.NEW_FINDING: _findings,
}
