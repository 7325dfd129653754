"""The screen that turns labelled runs into golden items."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.embeddings.encoders import current_encoder
from demur.errors import InvalidInputError, validated
from demur.golden.impact import impact_of
from demur.golden.sets import set_names
from demur.pages.rendering import page, redirect
from demur.pages.view import Form, ReviewerView
from demur.queries.conditions import run_conditions
from demur.review.from_labels import Draft, draft_items, make_items, read_asked
from demur.rules.fields import Named
from demur.rules.golden_item import Timeline
from demur.web.access import CallerName
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/golden")


@router.get("/from-labels")
def from_labels_screen(view: ReviewerView, settings: CurrentSettings) -> HTMLResponse:
    encoder = current_encoder(settings)
    found = draft_items(view.project, view.filters, encoder)
    decided = [draft for draft in found.drafts if draft.answerable is not None]
    timelines: dict[str, Timeline] = {f"r-{d.run_ids[0]}": {None: d.item()} for d in decided}
    with view.project.read() as tx:
        sets, impact = set_names(tx), impact_of(tx, "", timelines, will_link=True)
    return page(
        view,
        "golden/from_labels.html",
        decided=decided,
        undecided=[draft for draft in found.drafts if draft.answerable is None],
        left_out=found.left_out,
        sets=sets,
        impact=impact,
        by_meaning=encoder.is_model,
    )


@router.post("/from-labels")
def make_from_labels(view: ReviewerView, author: CallerName, form: Form) -> Response:
    """Makes the items as the page showed them, whatever has been labelled since."""
    name = validated(Named, {"name": form["name"].strip()}).name
    with view.project.read() as tx:
        asked, _ = read_asked(tx, run_conditions(tx, view.filters))
    by_run = {run_id: each for each in asked for run_id in each.run_ids}
    chosen = [number for number in form.ticked("item-") if form[f"item-{number}"]]
    if not chosen:
        raise InvalidInputError.because("Choose at least one question.")
    drafts = []
    for number in chosen:
        # One field says both what to do and which question, since a form's fields are limited.
        choice, _, first = form.identifier(f"item-{number}").partition(":")
        run_ids = [first, *form.ticked(f"with-{number}-")]
        if kept := [by_run.pop(run_id) for run_id in run_ids if run_id in by_run]:
            drafts.append(Draft(kept, choice == "yes"))
    made = make_items(view.project, name, drafts, author)
    counts = {"made": len(made), "passed": len(chosen) - len(made)}
    with view.project.read() as tx:
        exists = name in set_names(tx)
    place = view.links.to("/golden/{}", name, **counts)
    return redirect(view.request, place if exists else view.links.here())
