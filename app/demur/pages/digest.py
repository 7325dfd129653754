"""The digest, as a page to read or print."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.digest.contents import read_digest
from demur.pages.rendering import page
from demur.pages.view import CurrentView

router = APIRouter()


@router.get("/digest")
def digest_page(view: CurrentView) -> HTMLResponse:
    with view.project.read() as tx:
        digest = read_digest(tx, view.filters, view.zone)
    return page(view, "digest/page.html", digest=digest)
