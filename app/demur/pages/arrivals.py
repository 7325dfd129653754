"""What arrived lately, and what demur made of it."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.otlp.arrivals import count_notices, latest_arrivals
from demur.pages.rendering import page
from demur.pages.view import AdminView

router = APIRouter(prefix="/settings/arrivals")


@router.get("")
def arrivals_screen(view: AdminView) -> HTMLResponse:
    with view.project.read() as tx:
        arrivals = latest_arrivals(tx)
    return page(view, "settings/arrivals.html", arrivals=arrivals, counts=count_notices(arrivals))
