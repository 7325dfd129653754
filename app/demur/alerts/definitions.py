"""A project's alert rules."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from demur.alerts.destinations import RowId, find_destination
from demur.alerts.signals import TOPIC_KINDS, AlertKind
from demur.errors import NotFoundError
from demur.rules.fields import Name
from demur.rules.instants import now
from demur.rules.vocabulary import Source
from demur.storage.store import Tx
from demur.storage.tables import AlertRule, alert_rules, alert_states


@dataclass(frozen=True)
class Preset:
    title: str
    threshold: float | None
    min_runs: int
    window_hours: int


PRESETS = {
    AlertKind.ACCURACY_FLOOR: Preset("Refusal accuracy under its floor", 0.8, 20, 72),
    AlertKind.UNANSWERED_CEILING: Preset("Too many fair questions unanswered", 0.3, 20, 168),
    AlertKind.REFUSAL_SPIKE: Preset("A spike in refusals", 1.5, 50, 24),
    AlertKind.BACKLOG: Preset("A growing review backlog", 100, 10, 24),
    AlertKind.NEW_FINDING: Preset("A new kind of finding", None, 1, 24),
    AlertKind.REGRESSION: Preset("A fix that did not hold", None, 1, 24),
    AlertKind.NEW_TOPIC: Preset("A new topic that grows fast", None, 10, 72),
    AlertKind.WEEKLY_DIGEST: Preset("The weekly digest", None, 1, 168),
}


class NewRule(BaseModel):
    """A number that is left out takes its kind's default."""

    model_config = ConfigDict(extra="forbid")

    kind: AlertKind
    destination_id: RowId
    source: Source = Source.LIVE
    agent: Name | None = None
    environment: Name | None = None
    threshold: float | None = Field(
        None, gt=0, le=1e9, description="A floor or ceiling, a spike's factor, or a backlog's size."
    )
    min_runs: int | None = Field(None, ge=1, le=10**9)
    window_hours: int | None = Field(None, ge=1, le=24 * 90)

    @field_validator("threshold")
    @classmethod
    def _suits_the_kind(cls, threshold: float | None, info: ValidationInfo) -> float | None:
        kind = info.data.get("kind")
        if threshold is None:
            return None
        if kind in (AlertKind.ACCURACY_FLOOR, AlertKind.UNANSWERED_CEILING) and threshold > 1:
            raise ValueError("must be a fraction, such as 0.9")
        if kind == AlertKind.REFUSAL_SPIKE and threshold <= 1:
            raise ValueError("must be a factor above 1, such as 1.5")
        if kind and PRESETS[kind].threshold is None:
            raise ValueError("does not apply to this kind of rule")
        return threshold

    @field_validator("source")
    @classmethod
    def _has_topics(cls, source: Source, info: ValidationInfo) -> Source:
        if source != Source.LIVE and info.data.get("kind") in TOPIC_KINDS:
            raise ValueError("must be live: only live traffic has topics")
        return source

    @model_validator(mode="after")
    def _with_defaults(self) -> Self:
        for name in ("threshold", "min_runs", "window_hours"):
            setattr(self, name, getattr(self, name) or getattr(PRESETS[self.kind], name))
        return self


@dataclass(frozen=True)
class Firing:
    subject: str
    since: datetime


class WatchedRule(NewRule):
    id: int
    firing: list[Firing]
    last_result: str | None = Field(description="What the rule saw when it last looked.")


def add_rule(tx: Tx, new: NewRule) -> WatchedRule:
    find_destination(tx, new.destination_id)
    row = AlertRule(project_id=tx.project.id, due_at=now(), **new.model_dump(mode="json"))
    tx.session.add(row)
    tx.session.flush()
    return _view(row, [])


def has_rule(tx: Tx, rule: NewRule) -> bool:
    fields = set(NewRule.model_fields)
    return any(each.model_dump(include=fields) == rule.model_dump() for each in list_rules(tx))


def list_rules(tx: Tx) -> list[WatchedRule]:
    ours = alert_rules.c.project_id == tx.project.id
    firing = defaultdict(list)
    states = sa.select(alert_states).join(alert_rules).where(ours)
    for state in tx.rows(states.order_by(alert_states.c.subject)):
        firing[state.rule_id].append(Firing(state.subject, state.since))
    rows = tx.values(sa.select(AlertRule).where(ours).order_by(alert_rules.c.id))
    return [_view(row, firing[row.id]) for row in rows]


def delete_rule(tx: Tx, rule_id: int) -> None:
    row = tx.session.get(AlertRule, rule_id)
    if row is None or row.project_id != tx.project.id:
        raise NotFoundError(f"There is no alert rule {rule_id}.")
    tx.session.delete(row)


def _view(row: AlertRule, firing: list[Firing]) -> WatchedRule:
    return WatchedRule(**row.model_dump(exclude={"project_id", "due_at"}), firing=firing)
