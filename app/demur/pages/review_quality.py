"""How far the labels can be trusted, and who gave them."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.golden.contradictions import contradicted_items
from demur.judge.scorecard import read_scorecard
from demur.metrics.facets import read_facets
from demur.pages.rendering import page
from demur.pages.view import CurrentView
from demur.queries.counts import tally
from demur.review.quality import list_labels, read_agreement

router = APIRouter()

_LABELS_A_PAGE = 30


@router.get("/review/quality")
def quality_screen(
    view: CurrentView, cursor: str | None = None, reviewer: str | None = None
) -> HTMLResponse:
    filters, viewer = view.filters, view.caller.name
    with view.project.read() as tx:
        values = {
            "agreement": read_agreement(tx, filters),
            "disputed": tally(tx, filters, repeats=False).disputed,
            "log": list_labels(
                tx, filters, viewer, limit=_LABELS_A_PAGE, cursor=cursor, reviewer=reviewer
            ),
            "contradicted": contradicted_items(tx),
            "scorecard": read_scorecard(tx, filters, view.request.app.state.settings),
            "facets": read_facets(tx),
        }
    return page(view, "review/quality.html", settings=tx.project, **values)
