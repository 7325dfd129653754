"""Routes for alerts."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

from demur.alerts import definitions, destinations, outbox
from demur.alerts.destinations import RowId
from demur.api.parameters import Limit
from demur.web.access import ProjectToAdminister
from demur.web.dependencies import CurrentSettings
from demur.web.request_body import JsonRoute

router = APIRouter(prefix="/alerts", tags=["Alerts"], route_class=JsonRoute)

_DESTINATION = {"name": "on-call", "kind": "webhook", "url": "https://example.com/demur"}
_RULE = {"kind": "accuracy_floor", "threshold": 0.9, "destination_id": 1}


@dataclass(frozen=True)
class DestinationList:
    items: list[destinations.Destination]


@dataclass(frozen=True)
class AlertRuleList:
    items: list[definitions.WatchedRule]


@dataclass(frozen=True)
class DeliveryList:
    items: list[outbox.Delivery]


@router.get("/destinations")
def list_alert_destinations(project: ProjectToAdminister) -> DestinationList:
    """Where alerts can go. Neither the full address nor the secret is shown."""
    with project.read() as tx:
        return DestinationList(destinations.list_destinations(tx))


@router.post("/destinations")
def add_alert_destination(
    project: ProjectToAdminister,
    new: Annotated[destinations.NewDestination, Body(examples=[_DESTINATION])],
    settings: CurrentSettings,
) -> destinations.AddedDestination:
    """Add Slack or a webhook. A webhook's signing secret is in this reply only."""
    with project.write() as tx:
        return destinations.add_destination(tx, new, settings.alert_networks)


@router.delete("/destinations/{id}", status_code=204)
def delete_alert_destination(project: ProjectToAdminister, id: RowId) -> None:
    """Remove a destination that no rule uses, and its messages."""
    with project.write() as tx:
        destinations.delete_destination(tx, id)


@router.post("/destinations/{id}/test")
def send_test_alert(
    project: ProjectToAdminister, id: RowId, settings: CurrentSettings
) -> outbox.Delivery:
    """Send a test message now, once. `status` says whether it arrived."""
    return outbox.send_test(project, id, settings)


@router.get("/rules")
def list_alert_rules(project: ProjectToAdminister) -> AlertRuleList:
    """The rules, whether each is firing, and what it last saw."""
    with project.read() as tx:
        return AlertRuleList(definitions.list_rules(tx))


@router.post("/rules")
def add_alert_rule(
    project: ProjectToAdminister, new: Annotated[definitions.NewRule, Body(examples=[_RULE])]
) -> definitions.WatchedRule:
    """Add a rule. It is evaluated within seconds, and then every minute."""
    with project.write() as tx:
        return definitions.add_rule(tx, new)


@router.delete("/rules/{id}", status_code=204)
def delete_alert_rule(project: ProjectToAdminister, id: RowId) -> None:
    """Remove a rule. Messages that it has already raised are still delivered."""
    with project.write() as tx:
        definitions.delete_rule(tx, id)


@router.get("/deliveries")
def list_alert_deliveries(project: ProjectToAdminister, limit: Limit = 50) -> DeliveryList:
    """The outbox, newest first."""
    with project.read() as tx:
        return DeliveryList(outbox.list_deliveries(tx, limit))
