"""A run's suggestions, for a reviewer who asks to see them before labelling."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.pages.rendering import fragment
from demur.pages.view import CurrentView
from demur.runs.lookup import find_run, read_suggestions

router = APIRouter()


@router.get("/suggestions/{run_id:text}")
def show_suggestions(view: CurrentView, run_id: str) -> HTMLResponse:
    with view.project.read() as tx:
        suggestions = read_suggestions(tx, find_run(tx, run_id).id)
    return fragment(view, "judge/opinions.html", suggestions=suggestions)
