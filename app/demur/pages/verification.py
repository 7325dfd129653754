"""The settings of the verification gate: its checks and its attempts."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.pages.rendering import page, redirect
from demur.pages.view import AdminView, Form
from demur.projects.manage import ProjectSettings, change_project
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/settings/gate")


@router.get("")
def gate_screen(view: AdminView, settings: CurrentSettings) -> HTMLResponse:
    with view.project.read() as tx:
        chosen = tx.project
    return page(view, "settings/gate.html", settings=chosen, has_judge=bool(settings.judge_url))


@router.post("")
def save_gate(view: AdminView, form: Form) -> Response:
    fields = {"gate_checks": form.ticked("check:"), "gate_attempts": form["gate_attempts"]}
    with view.project.write() as tx:
        change_project(tx, validated(ProjectSettings, fields))
    return redirect(view.request, view.links.to(router.prefix, saved=1))
