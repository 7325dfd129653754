"""The Findings screen: what the checks noticed, by cause."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.findings.backlog import read_backlog, recheck
from demur.findings.causes import read_causes
from demur.findings.listing import NewReview, list_findings, review_finding
from demur.metrics.facets import read_facets
from demur.pages.rendering import fragment, is_htmx, page, redirect
from demur.pages.view import AdminView, CurrentView, Form, ReviewerView
from demur.queries.conditions import default_source

router = APIRouter(prefix="/findings")

_FINDINGS_A_PAGE = 25


@router.get("")
def findings_screen(view: CurrentView, cause: str = "", cursor: str | None = None) -> HTMLResponse:
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        shown = {"facets": read_facets(tx), "backlog": read_backlog(tx)}
        if not cause:
            return page(view, "findings/causes.html", causes=read_causes(tx, view.filters), **shown)
        found = list_findings(tx, view.filters, cause=cause, limit=_FINDINGS_A_PAGE, cursor=cursor)
    return page(view, "findings/cause.html", cause=cause, found=found, **shown)


@router.post("/review")
def save_review(view: ReviewerView, form: Form) -> Response:
    review = validated(NewReview, {"review": form["review"] or None}).review
    with view.project.write() as tx:
        finding = review_finding(tx, form.number("id"), review, view.caller.name)
    if is_htmx(view.request):
        return fragment(view, "findings/review.html", finding=finding)
    return redirect(view.request, view.links.run(finding.run_id))


@router.post("/recheck")
def start_recheck(view: AdminView) -> Response:
    recheck(view.project)
    return redirect(view.request, view.links.to(router.prefix))
