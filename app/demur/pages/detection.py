"""The settings of the detector: a project's own phrases, and where reviewers corrected it."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.pages.rendering import page, redirect
from demur.pages.settings_form import save_edits, shown_settings
from demur.pages.view import AdminView, Form
from demur.runs.corrections import report_detection
from demur.runs.redetection import redetect

router = APIRouter(prefix="/settings/detection")


@router.get("")
def detection_screen(view: AdminView) -> HTMLResponse:
    with view.project.read() as tx:
        phrases, report = tx.project.refusal_phrases, report_detection(tx)
        shown = shown_settings(tx.project)
    return page(view, "settings/detection.html", phrases=phrases, report=report, shown=shown)


@router.post("")
def save_phrases(view: AdminView, form: Form) -> Response:
    save_edits(view, form, {"refusal_phrases": form.lines("refusal_phrases")})
    if form["redetect"]:
        redetect(view.project)
        return redirect(view.request, view.links.to(router.prefix, saved=1, queued=1))
    return redirect(view.request, view.links.to(router.prefix, saved=1))
