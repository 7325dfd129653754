"""The Review screen. Each action saves, then answers with whatever the reviewer should see next."""

import uuid
from datetime import timedelta
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.golden.neighbours import nearest_items
from demur.golden.sets import list_sets
from demur.metrics.facets import read_facets
from demur.pages import names
from demur.pages.rendering import fragment, is_htmx, page, redirect
from demur.pages.story import read_story
from demur.pages.view import CurrentView, Form, Submitted, View
from demur.review import labels, linking, queue
from demur.rules.fields import Named
from demur.rules.golden_item import Item
from demur.web.dependencies import CallerName

router = APIRouter(prefix="/review")


@router.get("")
def review_screen(view: CurrentView, reviewer: CallerName) -> HTMLResponse:
    with view.project.read() as tx:
        facets = read_facets(tx)
    return page(view, "review/page.html", facets=facets, **_desk(view, reviewer))


@router.post("/label")
def label_turn(view: CurrentView, reviewer: CallerName, form: Form) -> Response:
    fields = form.filled("verdict", "reason_code", "note")
    # The same answer to the same screen is one label, however often it is sent.
    label = validated(labels.NewLabel, fields | {"id": f"{form['token']}-{form['verdict']}"})
    with view.project.write() as tx:
        labels.add_label(tx, form.identifier("run"), label, reviewer)
    return _next(view, reviewer, f"Saved: {names.VERDICTS[label.verdict].lower()}.")


@router.post("/skip")
def skip_turn(view: CurrentView, reviewer: CallerName, form: Form) -> Response:
    with view.project.write() as tx:
        queue.skip(tx, reviewer, form.identifier("run"))
    return _next(view, reviewer, "Skipped.")


@router.post("/undo")
def undo_turn(view: CurrentView, reviewer: CallerName) -> Response:
    with view.project.write() as tx:
        undone = queue.undo(tx, reviewer, view.filters)
    return _next(view, reviewer, "Undone." if undone else "There is nothing to undo.")


@router.post("/unskip")
def unskip_turns(view: CurrentView, reviewer: CallerName) -> Response:
    with view.project.write() as tx:
        queue.bring_back_skipped(tx, reviewer)
    return _next(view, reviewer, "The skipped runs are back.")


@router.post("/link")
def link_turn(view: CurrentView, reviewer: CallerName, form: Form) -> Response:
    with view.project.write() as tx:
        if form["item"]:
            linking.link(tx, form.identifier("run"), form["golden_set"], form.identifier("item"))
        else:
            linking.unlink(tx, form.identifier("run"))
    return _next(view, reviewer, "Linked." if form["item"] else "Unlinked.", draft=form)


@router.post("/golden")
def add_turn_to_golden(view: CurrentView, reviewer: CallerName, form: Form) -> Response:
    set_name = validated(Named, {"name": form["golden_set"].strip()}, {"name": "golden set"}).name
    lists = {name: form.lines(name) for name in ("answers", "evidence")}
    item = validated(Item, form.filled("question", "answerable") | lists)
    linking.add_to_golden_set(view.project, form.identifier("run"), set_name, item, reviewer)
    return _next(view, reviewer, f"Added to {set_name}.", draft=form)


def _next(view: View, reviewer: str, notice: str, draft: Submitted | None = None) -> Response:
    if not is_htmx(view.request):
        return redirect(view.request, view.links.here("/review"))
    return fragment(view, "review/desk.html", **_desk(view, reviewer, notice, draft))


def _desk(
    view: View, reviewer: str, notice: str = "", draft: Submitted | None = None
) -> dict[str, Any]:
    lease = timedelta(seconds=view.request.app.state.settings.lease_seconds)
    with view.project.write() as tx:
        turn = queue.next_turn(tx, reviewer, view.filters, lease)
    with view.project.read() as tx:
        story = read_story(tx, turn.run_id) if turn.run_id else None
        unmatched = story.run.input if story and not story.item else None
        same_run = draft is not None and draft.identifier("run") == turn.run_id
        return {
            "turn": turn,
            "story": story,
            "nearest": nearest_items(tx, unmatched) if unmatched else [],
            "golden_sets": list_sets(tx),
            "progress": queue.progress(tx, reviewer, view.filters),
            "notice": notice,
            "draft": draft if same_run else Submitted({}, {}),
            "token": uuid.uuid4().hex,
        }
