"""Reviewing findings, and the addresses that now lead to To fix."""

from fastapi import APIRouter, Response

from demur.errors import validated
from demur.findings.backlog import recheck
from demur.findings.listing import NewReview, read_finding, review_finding
from demur.formats.decoding import storable
from demur.pages.rendering import fragment, is_htmx, redirect
from demur.pages.view import AdminView, CurrentView, Form, ReviewerView
from demur.rules.findings import FindingKind
from demur.topics.worker import cause_digest, find_cause

router = APIRouter()


@router.get("/findings")
def findings_address(view: CurrentView, cause: str = "") -> Response:
    """With a cause, it leads to that cause's row."""
    with view.project.read() as tx:
        kinds = view.filters.finding or list(FindingKind)
        keys = [find_cause(tx, cause_digest(kind, storable(cause))) for kind in kinds]
    if key := next(filter(None, keys), None):
        return redirect(view.request, view.links.filtered(f"/fixes/{key}", finding=None))
    return redirect(view.request, view.links.filtered("/fixes"))


@router.get("/compare/gaps")
def knowledge_gaps_address(view: CurrentView) -> Response:
    return redirect(view.request, view.links.filtered("/fixes"))


@router.post("/findings/review")
def save_review(view: ReviewerView, form: Form) -> Response:
    """A page that is out of date changes nothing, and is shown the review that stands."""
    review = validated(NewReview, {"review": form["review"] or None}).review
    with view.project.write() as tx:
        finding = read_finding(tx, form.number("id"))
        is_stale = finding.review not in (form["shown"] or None, review)
        if not is_stale and finding.review != review:
            finding = review_finding(tx, finding.id, review, view.caller.name)
    if is_htmx(view.request):
        return fragment(view, "findings/review.html", finding=finding, is_stale=is_stale)
    return redirect(view.request, view.links.run(finding.run_id))


@router.post("/findings/recheck")
def start_recheck(view: AdminView) -> Response:
    recheck(view.project)
    return redirect(view.request, view.links.to("/fixes"))
