"""Evaluating the rules that are due. A change of state and its message commit together."""

from datetime import UTC, datetime, time, timedelta
from urllib.parse import urlencode

import sqlalchemy as sa

from demur.alerts import outbox
from demur.alerts.definitions import PRESETS
from demur.alerts.messages import Message, new_message
from demur.alerts.observations import Observation, observe
from demur.alerts.signals import TOPIC_KINDS, AlertKind
from demur.rules.display import counted
from demur.rules.instants import now
from demur.rules.vocabulary import Source
from demur.settings import Settings
from demur.storage.jobs import claim_next
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import AlertRule, AlertState, Project, alert_rules, alert_states

_EVERY = timedelta(minutes=1)
_DIGEST_TIME = time(8, tzinfo=UTC)


def evaluate_next(store: Store, settings: Settings, at: datetime | None = None) -> bool:
    """Evaluate one rule that is due, if there is one."""
    at = at or now()
    if (claimed := _claim(store, at)) is None:
        return False
    with store.read() as session:
        project = session.get_one(Project, claimed.project_id)
        observations = observe(Tx(session, project), claimed, at)
    with store.write() as session:
        tx = lock_project(session, project)
        rule = session.get(AlertRule, claimed.id)
        # Meanwhile it may have been deleted, or claimed again by a replica with newer figures.
        if rule is None or rule.due_at != claimed.due_at:
            return True
        if rule.kind == AlertKind.WEEKLY_DIGEST:
            _queue_digest(tx, rule, settings, at)
        else:
            _settle(tx, rule, observations, settings, at)
    return True


def _claim(store: Store, at: datetime) -> AlertRule | None:
    """The rule is rescheduled first, so that one that fails does not delay the others."""
    due = sa.select(AlertRule).where(alert_rules.c.due_at <= at)
    with claim_next(store, due.order_by(alert_rules.c.due_at, alert_rules.c.id)) as claim:
        if claim is None:
            return None
        _, rule = claim
        rule.due_at = at + _EVERY
        return rule


def _queue_digest(tx: Tx, rule: AlertRule, settings: Settings, at: datetime) -> None:
    scope = rule.model_dump(include={"source", "agent", "environment"})
    query = urlencode({"project": tx.project.name} | {k: v for k, v in scope.items() if v})
    message = new_message(
        "digest",
        at,
        title=f"Weekly digest ({_scope(tx.project, rule)})",
        text="Health, what to fix, and what the last fixes did.",
        url=f"{settings.address()}/digest?{query}",
        project=tx.project.name,
        rule_id=rule.id,
        kind=rule.kind,
        **scope,
    )
    outbox.enqueue(tx, rule.destination_id, message, at)
    rule.due_at = due = _next_monday(at)
    rule.last_result = f"The next is due on Monday {due.day} {due:%b}, at {due:%H:%M} UTC."


def _next_monday(at: datetime) -> datetime:
    today = at.astimezone(UTC).date()
    return datetime.combine(today + timedelta(days=7 - today.weekday()), _DIGEST_TIME)


def _settle(
    tx: Tx, rule: AlertRule, observations: list[Observation], settings: Settings, at: datetime
) -> None:
    # A topic that was merged or erased is no longer observed, and must not stay firing.
    gone = alert_states.c.subject.not_in([seen.subject for seen in observations])
    tx.session.execute(sa.delete(alert_states).where(alert_states.c.rule_id == rule.id, gone))
    results = []
    for seen in observations:
        state = tx.session.get(AlertState, (rule.id, seen.subject))
        event = None
        if state is None and seen.signal.fires:
            event, state = "firing", AlertState(rule_id=rule.id, subject=seen.subject, since=at)
            tx.session.add(state)
        elif state is not None and seen.signal.resolves:
            tx.session.delete(state)
            event, state = "resolved", None
        if event:
            message = _message(event, tx.project, rule, seen, settings, at)
            outbox.enqueue(tx, rule.destination_id, message, at)
        if state is not None or not seen.subject:
            results.append(seen.signal.sentence)
    rule.last_result = " ".join(results) or "Nothing new."


def _message(
    event: str,
    project: Project,
    rule: AlertRule,
    seen: Observation,
    settings: Settings,
    at: datetime,
) -> Message:
    title = PRESETS[AlertKind(rule.kind)].title
    path = f"/fixes/{seen.subject}" if rule.kind in TOPIC_KINDS else "/runs"
    window = f"Last {counted(rule.window_hours, 'hour')}: "
    query = urlencode({"project": project.name, **seen.runs.given()}, doseq=True)
    return new_message(
        event,
        at,
        title=f"{event.capitalize()}: {title} ({_scope(project, rule)})",
        text=("" if rule.kind == AlertKind.REGRESSION else window) + seen.signal.sentence,
        url=f"{settings.address()}{path}?{query}",
        project=project.name,
        rule_id=rule.id,
        subject=seen.subject or None,
        **rule.model_dump(include={"kind", "source", "agent", "environment"}),
    )


def _scope(project: Project, rule: AlertRule) -> str:
    source = "live traffic" if rule.source == Source.LIVE else "evals"
    return ", ".join(filter(None, [project.name, rule.agent, rule.environment, source]))
