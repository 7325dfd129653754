"""Evaluating the rules that are due. A change of state and its message commit together."""

from datetime import datetime, timedelta
from urllib.parse import urlencode

import sqlalchemy as sa

from demur.alerts import outbox
from demur.alerts.definitions import PRESETS
from demur.alerts.messages import Message, new_message
from demur.alerts.observations import Observation, observe
from demur.alerts.signals import AlertKind
from demur.rules.display import counted
from demur.rules.instants import now
from demur.rules.vocabulary import Source
from demur.settings import Settings
from demur.storage.jobs import claim_next
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import AlertRule, AlertState, Project, alert_rules

_EVERY = timedelta(minutes=1)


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
        if rule is not None and rule.due_at == claimed.due_at:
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


def _settle(
    tx: Tx, rule: AlertRule, observations: list[Observation], settings: Settings, at: datetime
) -> None:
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
    source = "live traffic" if rule.source == Source.LIVE else "evals"
    scope = ", ".join(filter(None, [project.name, rule.agent, rule.environment, source]))
    query = urlencode({"project": project.name, **seen.runs.given()}, doseq=True)
    return new_message(
        event,
        at,
        title=f"{event.capitalize()}: {PRESETS[AlertKind(rule.kind)].title} ({scope})",
        text=f"Last {counted(rule.window_hours, 'hour')}: {seen.signal.sentence}",
        url=f"{settings.address()}/runs?{query}",
        project=project.name,
        rule_id=rule.id,
        subject=seen.subject or None,
        **rule.model_dump(include={"kind", "source", "agent", "environment"}),
    )
