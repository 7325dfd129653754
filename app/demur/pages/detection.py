"""The settings of the detector: a project's own phrases, and where reviewers corrected it."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.pages.rendering import page, redirect
from demur.pages.view import AdminView, Form
from demur.projects.manage import ProjectSettings, change_project
from demur.runs.corrections import report_detection
from demur.runs.redetection import redetect

router = APIRouter(prefix="/settings/detection")


@router.get("")
def detection_screen(view: AdminView) -> HTMLResponse:
    with view.project.read() as tx:
        phrases, report = tx.project.refusal_phrases, report_detection(tx)
    return page(view, "settings/detection.html", phrases=phrases, report=report)


@router.post("")
def save_phrases(view: AdminView, form: Form) -> Response:
    changes = validated(ProjectSettings, {"refusal_phrases": form.lines("refusal_phrases")})
    with view.project.write() as tx:
        change_project(tx, changes)
    return redirect(view.request, view.links.to(router.prefix, saved=1))


@router.post("/redetect")
def start_redetection(view: AdminView) -> Response:
    redetect(view.project)
    return redirect(view.request, view.links.to(router.prefix, queued=1))
