"""The Review screen. Each action saves, then answers with whatever the reviewer should see next."""

import uuid
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.golden.neighbours import nearest_items
from demur.golden.sets import set_names
from demur.metrics.facets import read_facets
from demur.pages import names
from demur.pages.rendering import fragment, is_htmx, page, redirect
from demur.pages.run_detail import read_with_item
from demur.pages.view import Form, ReviewerView, Submitted, View
from demur.review import golden_links, labels
from demur.review.daily import DailyQuota
from demur.review.pools import Kind
from demur.review.queue import Queue
from demur.rules.fields import Named
from demur.rules.golden_item import Item
from demur.rules.roles import Action
from demur.storage.store import Tx
from demur.web.access import require

router = APIRouter(prefix="/review")


class ReviewScreen:
    """The state of the Review screen for one reviewer and one kind of work."""

    def __init__(self, view: ReviewerView) -> None:
        self.settings = view.project.settings()
        # With filters in the link, offer all the matching runs, not only today's share.
        daily = self.settings.daily_target and not view.filters.given()
        self.kind = view.choice("kind", Kind, Kind.DAILY if daily else Kind.REFUSALS)
        if self.kind == Kind.DISPUTES:
            require(view.caller, Action.ADMINISTER, view.project)
        self.view: View = replace(view, links=view.links.assuming(kind=self.kind))

    def queue(self, tx: Tx) -> Queue:
        return Queue(tx, self.view.caller.name, self.kind, self.view.filters)

    def next(self, notice: str, draft: Submitted | None = None) -> Response:
        if not is_htmx(self.view.request):
            return redirect(self.view.request, self.view.links.here("/review"))
        return fragment(self.view, "review/desk.html", **self.contents(notice, draft))

    def contents(self, notice: str = "", draft: Submitted | None = None) -> dict[str, Any]:
        lease = timedelta(seconds=self.view.request.app.state.settings.lease_seconds)
        with self.view.project.write() as tx:
            turn = self.queue(tx).next_turn(lease)
        with self.view.project.read() as tx:
            detail = read_with_item(tx, turn.run_id, self.view.caller.name) if turn.run_id else None
            unmatched = detail.run.input if detail and not detail.item else None
            same_run = draft is not None and draft.identifier("run") == turn.run_id
            return {
                "kind": self.kind,
                "settings": self.settings,
                "turn": turn,
                "detail": detail,
                "day": DailyQuota.of(tx) if self.kind == Kind.DAILY else None,
                "nearest": nearest_items(tx, unmatched) if unmatched else [],
                "golden_sets": set_names(tx),
                "progress": self.queue(tx).progress(),
                "notice": notice,
                "draft": draft if same_run else Submitted({}, {}),
                "token": uuid.uuid4().hex,
            }


CurrentScreen = Annotated[ReviewScreen, Depends()]


@router.get("")
def review_screen(screen: CurrentScreen) -> HTMLResponse:
    with screen.view.project.read() as tx:
        facets = read_facets(tx)
    return page(screen.view, "review/page.html", facets=facets, **screen.contents())


@router.post("/label")
def label_turn(screen: CurrentScreen, form: Form) -> Response:
    # The same answer to the same screen is one label, however often it is sent.
    given = {
        "id": f"{form['token']}-{form['verdict']}",
        "adjudication": screen.kind == Kind.DISPUTES,
    }
    label = validated(labels.NewLabel, form.filled("verdict", "reason_code", "note") | given)
    with screen.view.project.write() as tx:
        labels.add_label(tx, form.identifier("run"), label, screen.view.caller)
    return screen.next(f"Saved: {names.VERDICTS[label.verdict].lower()}.")


@router.post("/skip")
def skip_turn(screen: CurrentScreen, form: Form) -> Response:
    with screen.view.project.write() as tx:
        screen.queue(tx).skip(form.identifier("run"))
    return screen.next("Skipped.")


@router.post("/undo")
def undo_turn(screen: CurrentScreen) -> Response:
    with screen.view.project.write() as tx:
        undone = screen.queue(tx).undo()
    return screen.next("Undone." if undone else "There is nothing to undo.")


@router.post("/unskip")
def unskip_turns(screen: CurrentScreen) -> Response:
    with screen.view.project.write() as tx:
        screen.queue(tx).bring_back_skipped()
    return screen.next("The skipped runs are back.")


@router.post("/link")
def link_turn(screen: CurrentScreen, form: Form) -> Response:
    with screen.view.project.write() as tx:
        if form["item"]:
            golden_links.link(
                tx, form.identifier("run"), form["golden_set"], form.identifier("item")
            )
        else:
            golden_links.unlink(tx, form.identifier("run"))
    return screen.next("Linked." if form["item"] else "Unlinked.", draft=form)


@router.post("/golden")
def add_turn_to_golden(screen: CurrentScreen, form: Form) -> Response:
    set_name = validated(Named, {"name": form["golden_set"].strip()}, {"name": "golden set"}).name
    lists = {name: form.lines(name) for name in ("answers", "evidence")}
    item = validated(Item, form.filled("question", "answerable") | lists)
    view = screen.view
    golden_links.add_to_golden_set(
        view.project, form.identifier("run"), set_name, item, view.caller.name
    )
    return screen.next(f"Added to {set_name}.", draft=form)
