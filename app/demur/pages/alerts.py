"""The settings of alerts: destinations, rules, and what was sent."""

from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.alerts import definitions, destinations, outbox
from demur.alerts.signals import TOPIC_KINDS
from demur.errors import ConflictError, NotFoundError, validated
from demur.metrics.facets import read_facets
from demur.pages.rendering import page, redirect
from demur.pages.view import AdminView, Form, View
from demur.web.dependencies import CurrentSettings
from demur.web.guards import is_loopback

router = APIRouter(prefix="/settings/alerts")

_DELIVERIES_SHOWN = 20


@router.get("")
def alerts_screen(view: AdminView) -> HTMLResponse:
    return _screen(view)


@router.post("/destinations")
def add_destination(view: AdminView, form: Form, settings: CurrentSettings) -> HTMLResponse:
    new = validated(destinations.NewDestination, form.filled("name", "kind", "url"))
    with view.project.write() as tx:
        if any(each.name == new.name for each in destinations.list_destinations(tx)):
            raise ConflictError(f"There is already a destination named {new.name!r}.")
        added = destinations.add_destination(tx, new, settings.alert_networks)
    return _screen(view, secret=added.secret)


@router.post("/destinations/test")
def try_destination(view: AdminView, form: Form, settings: CurrentSettings) -> HTMLResponse:
    return _screen(view, tested=outbox.send_test(view.project, form.number("id"), settings))


@router.post("/destinations/delete")
def remove_destination(view: AdminView, form: Form) -> Response:
    with suppress(NotFoundError), view.project.write() as tx:
        destinations.delete_destination(tx, form.number("id"))
    return redirect(view.request, view.links.to(router.prefix))


@router.post("/rules")
def add_rule(view: AdminView, form: Form) -> Response:
    new = validated(definitions.NewRule, form.filled(*definitions.NewRule.model_fields))
    with view.project.write() as tx:
        if not definitions.has_rule(tx, new):
            definitions.add_rule(tx, new)
    return redirect(view.request, view.links.to(router.prefix, saved=1))


@router.post("/rules/delete")
def remove_rule(view: AdminView, form: Form) -> Response:
    with suppress(NotFoundError), view.project.write() as tx:
        definitions.delete_rule(tx, form.number("id"))
    return redirect(view.request, view.links.to(router.prefix))


def _screen(
    view: View, secret: str | None = None, tested: outbox.Delivery | None = None
) -> HTMLResponse:
    with view.project.read() as tx:
        values = {
            "destinations": {each.id: each for each in destinations.list_destinations(tx)},
            "rules": definitions.list_rules(tx),
            "deliveries": outbox.list_deliveries(tx, _DELIVERIES_SHOWN),
            "facets": read_facets(tx),
        }
    host = urlsplit(view.request.app.state.settings.address()).hostname or ""
    return page(
        view,
        "settings/alerts.html",
        presets=definitions.PRESETS,
        topic_kinds=TOPIC_KINDS,
        has_public_url=not is_loopback(host),
        secret=secret,
        tested=tested,
        **values,
    )
