"""Reading the figures that a rule watches."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur.alerts import signals
from demur.alerts.signals import AlertKind, Share, Signal
from demur.alerts.topic_counts import askers_by_topic
from demur.metrics.estimates.inclusion import last_draw_at
from demur.metrics.figures import Figures, FigureTable
from demur.queries.conditions import count_doubtful_times, run_conditions
from demur.queries.counts import count_by, tally
from demur.rules.filters import NONE, RunFilters
from demur.rules.findings import FindingKind
from demur.rules.instants import MICROSECOND
from demur.rules.vocabulary import REFUSAL_VERDICTS, REFUSALS
from demur.storage.store import Tx
from demur.storage.tables import (
    AlertRule,
    Topic,
    alert_states,
    findings,
    labels,
    retractions,
    runs,
    topics,
)
from demur.topics.fixes import follow_fix
from demur.topics.outcomes import Result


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


def _regressions(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    """A fix is judged on all the runs around it, so the rule's window does not apply."""
    scope = window.replace(start=None, end=None, doubtful_time=None)
    watched = sa.select(Topic).where(
        topics.c.project_id == tx.project.id,
        topics.c.merged_into.is_(None),
        (topics.c.status == "fixed") | topics.c.id.in_(_firing_topics(tx, rule)),
    )
    found = []
    for topic in tx.values(watched.order_by(topics.c.id)):
        fix = follow_fix(tx, topic, scope)
        status = "regressed" if fix and fix.result == Result.REGRESSED else topic.status
        signal = signals.regression_signal(topic.id, status, fix.sentence if fix else "")
        found.append(Observation(signal, scope, str(topic.id)))
    return found


def _new_topics(tx: Tx, rule: AlertRule, window: RunFilters) -> list[Observation]:
    periods = (window, _before(window))
    recent, earlier = (askers_by_topic(tx, each) for each in periods)
    recent_runs, earlier_runs = (count_by(tx, each)[(0,)] for each in periods)
    still_open = sa.select(topics.c.id).where(
        topics.c.project_id == tx.project.id, topics.c.status == "open"
    )
    busy = {key for key in tx.values(still_open) if recent[key] >= rule.min_runs}
    return [
        Observation(
            signals.new_topic_signal(
                key,
                Share(recent[key], recent_runs),
                Share(earlier[key], earlier_runs),
                rule.min_runs,
                topics_compared=len(recent),
            ),
            window.replace(start=None, end=None, doubtful_time=None),
            str(key),
        )
        for key in sorted(busy | _firing_topics(tx, rule))
    ]


def _firing_topics(tx: Tx, rule: AlertRule) -> set[int]:
    firing = sa.select(alert_states.c.subject).where(alert_states.c.rule_id == rule.id)
    return set(map(int, tx.values(firing)))


def _before(window: RunFilters) -> RunFilters:
    start = window.start and window.start - timedelta(days=signals.BASELINE_DAYS)
    return window.replace(start=start, end=window.start)


_OBSERVERS: dict[AlertKind, Callable[[Tx, AlertRule, RunFilters], list[Observation]]] = {
    AlertKind.ACCURACY_FLOOR: _accuracy,
    AlertKind.UNANSWERED_CEILING: _unanswered,
    AlertKind.REFUSAL_SPIKE: _spike,
    AlertKind.BACKLOG: _backlog,
    AlertKind.NEW_FINDING: _findings,
    AlertKind.REGRESSION: _regressions,
    AlertKind.NEW_TOPIC: _new_topics,
    AlertKind.WEEKLY_DIGEST: lambda *_: [],
}
