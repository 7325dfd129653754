"""The API reference."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.pages.rendering import fragment
from demur.pages.view import CurrentView

router = APIRouter()


@router.get("/docs")
def api_docs(view: CurrentView) -> HTMLResponse:
    return fragment(view, "api_docs.html")
