"""Turning a template and its values into a reply."""

import json
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse

from demur.errors import (
    DemurError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
    UnknownProjectError,
)
from demur.pages import names
from demur.pages.links import FILTER_NAMES, Links
from demur.pages.messages import plain
from demur.pages.view import RECENT, View
from demur.projects.manage import list_projects
from demur.rules import display, vocabulary
from demur.rules.filters import NOT_SET
from demur.settings import TEMPLATES
from demur.storage import flags
from demur.topics.edits import find_topic
from demur.topics.questions import read_titles


@jinja2.pass_context
def _local(
    context: jinja2.runtime.Context, moment: datetime, layout: str = "%d %b %Y, %H:%M"
) -> str:
    return moment.astimezone(context.get("zone", UTC)).strftime(layout).removeprefix("0")


def _pretty(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def as_text(value: str | list[str] | None) -> str:
    """The text for a text box, with one list entry on each line."""
    return (value if isinstance(value, str) else "\n".join(value or ())).replace("\r\n", "\n")


def _topic_title(view: View, topic_id: str) -> str:
    try:
        with view.project.read() as tx:
            [title] = read_titles(tx, [find_topic(tx, topic_id)]).values()
    except NotFoundError:
        return topic_id
    return title


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    as_text=as_text,
    local=_local,
    plain=plain,
    pretty=_pretty,
    percent=display.percent,
    counted=display.counted,
    number="{:,}".format,
    words=lambda word: str(word).replace("_", " "),
)
_templates.globals.update(
    names=names,
    topic_title=_topic_title,
    display=display,
    vocabulary=vocabulary,
    FILTER_NAMES=FILTER_NAMES,
    NOT_SET=NOT_SET,
    RECENT=RECENT,
)


def page(view: View, template: str, **values: Any) -> HTMLResponse:
    store = view.project.store
    with store.read() as session:
        is_demo = flags.is_set(session, flags.DEMO)
    projects = [project.name for project in list_projects(store, view.caller)]
    return fragment(view, template, is_demo=is_demo, projects=projects, **values)


def fragment(view: View, template: str, **values: Any) -> HTMLResponse:
    shared = {"view": view, "links": view.links, "zone": view.zone, "project": view.project.name}
    return HTMLResponse(_templates.get_template(template).render(**shared, **values))


def is_htmx(request: Request) -> bool:
    return "hx-request" in request.headers


def redirect(request: Request, url: str) -> Response:
    if is_htmx(request):
        return Response(status_code=204, headers={"HX-Redirect": url})
    return RedirectResponse(url, status_code=303)


def error_page(request: Request, error: DemurError) -> Response:
    """htmx gets plain text, so that the page shows it beside the form and keeps what was typed."""
    if is_htmx(request):
        signed_out = isinstance(error, UnauthenticatedError)
        message = "You are signed out. Reload the page to sign in." if signed_out else plain(error)
        return PlainTextResponse(message, error.status, error.headers)
    links = Links.of(request).assuming(tz=None)
    has_key = request.headers.get("authorization", "").lower().startswith("bearer")
    if isinstance(error, UnauthenticatedError) and not has_key:
        back = Links.of(request).here() if request.method == "GET" else None
        return RedirectResponse(links.to("/sign-in", next=back, project=None), status_code=303)
    if isinstance(error, UnknownProjectError | ForbiddenError):
        links = links.assuming(project=None)
    caller = request.scope.get("demur.caller")
    values = {"title": HTTPStatus(error.status).phrase, "message": plain(error), "caller": caller}
    return open_page(links, "error.html", error, **values)


def open_page(
    links: Links, template: str, error: DemurError | None = None, **values: Any
) -> HTMLResponse:
    """A page that shows nothing of any project."""
    html = _templates.get_template(template).render(links=links, error=error, **values)
    return HTMLResponse(html, error.status if error else 200, error.headers if error else None)
