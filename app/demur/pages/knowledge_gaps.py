"""The list of articles to write or fix."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.metrics.facets import read_facets
from demur.metrics.knowledge_gaps import ACTIONS, find_gaps
from demur.pages.rendering import page
from demur.pages.view import CurrentView
from demur.rules.fields import read_cursor

router = APIRouter(prefix="/compare/gaps")

_TOPICS_A_PAGE = 30


@router.get("")
def gaps_screen(view: CurrentView, cursor: str | None = None) -> HTMLResponse:
    start = read_cursor(cursor)
    end = start + _TOPICS_A_PAGE
    with view.project.read() as tx:
        gaps, facets = find_gaps(tx, view.filters), read_facets(tx)
    return page(
        view.narrowed(source=gaps.source),
        "gaps/page.html",
        gaps=gaps,
        shown=gaps.items[start:end],
        next=end if end < len(gaps.items) else None,
        reasons=list(ACTIONS),
        facets=facets,
    )
