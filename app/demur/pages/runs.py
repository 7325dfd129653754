"""The Runs screen, and the page of one run."""

import uuid
from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import NotFoundError, validated
from demur.findings.timeline import read_timeline
from demur.metrics.facets import read_facets
from demur.pages.rendering import fragment, page, redirect
from demur.pages.run_detail import read_with_item
from demur.pages.view import AdminView, CurrentView, Form, ReviewerView
from demur.review import golden_links, labels
from demur.runs.ingest import delete_run
from demur.runs.lookup import find_run, list_runs, read_suggestions
from demur.runs.retries import attempts_around

router = APIRouter()

_RUNS_A_PAGE = 50


@router.get("/runs")
def runs_screen(view: CurrentView, cursor: str | None = None) -> HTMLResponse:
    with view.project.read() as tx:
        found = list_runs(tx, view.filters, limit=_RUNS_A_PAGE, cursor=cursor)
        return page(view, "runs/list.html", found=found, facets=read_facets(tx))


@router.get("/runs/{run_id:text}")
def run_screen(view: CurrentView, run_id: str) -> HTMLResponse:
    with view.project.read() as tx:
        detail = read_with_item(tx, run_id, view.caller.name)
        attempts = attempts_around(tx, run_id)
        timeline = read_timeline(tx, run_id)
    token = uuid.uuid4().hex
    shown = {"detail": detail, "attempts": attempts, "timeline": timeline}
    return page(view, "runs/run.html", token=token, **shown)


@router.post("/runs/{run_id:text}/label")
def label_run(view: ReviewerView, form: Form, run_id: str) -> Response:
    fields = form.filled("id", "verdict", "reason_code", "note", "adjudication")
    with view.project.write() as tx:
        labels.add_label(tx, run_id, validated(labels.NewLabel, fields), view.caller)
    return redirect(view.request, view.links.run(run_id))


@router.post("/runs/{run_id:text}/retract")
def retract_run_label(view: ReviewerView, form: Form, run_id: str) -> Response:
    with view.project.write() as tx:
        labels.retract_by_id(tx, form.identifier("label_id"), view.caller)
    return redirect(view.request, view.links.run(run_id))


@router.post("/runs/{run_id:text}/unlink")
def unlink_run(view: ReviewerView, run_id: str) -> Response:
    with view.project.write() as tx:
        golden_links.unlink(tx, run_id)
    return redirect(view.request, view.links.run(run_id))


@router.post("/runs/{run_id:text}/delete")
def remove_run(view: AdminView, run_id: str) -> Response:
    with suppress(NotFoundError), view.project.write() as tx:
        delete_run(tx, run_id)
    return redirect(view.request, view.links.to("/runs"))


@router.get("/suggestions/{run_id:text}")
def show_suggestions(view: CurrentView, run_id: str) -> HTMLResponse:
    """For a reviewer who asks to see the suggestions before labelling."""
    with view.project.read() as tx:
        suggestions = read_suggestions(tx, find_run(tx, run_id).id)
    return fragment(view, "judge/opinions.html", suggestions=suggestions)
