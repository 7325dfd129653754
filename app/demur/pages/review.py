"""The Review screen. Each action saves, then answers with whatever the reviewer should see next."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse

from demur import grading
from demur.embeddings.encoders import current_encoder
from demur.errors import ConflictError, NotFoundError, validated
from demur.golden.sets import set_names
from demur.metrics.facets import read_facets
from demur.pages import names
from demur.pages.rendering import fragment, is_htmx, page, redirect
from demur.pages.run_detail import read_with_item
from demur.pages.view import Form, ReviewerView, Submitted, View
from demur.review import labels, link_changes
from demur.review.daily import DailyQuota
from demur.review.golden_links import Wording
from demur.review.pools import Kind
from demur.review.queue import Queue
from demur.review.suggested_items import suggest_items
from demur.review.undo import undo
from demur.rules.display import counted
from demur.rules.fields import Named
from demur.rules.golden_item import Item
from demur.rules.roles import Action
from demur.rules.vocabulary import REFUSAL_VERDICTS, UNSURE
from demur.runs.lookup import find_run
from demur.storage.store import Tx
from demur.web.access import require

router = APIRouter(prefix="/review")

_SCOPES = {
    Wording.REMEMBERED: ", and its wording is remembered",
    Wording.KNOWN: "",
    Wording.NO_QUESTION: "",
    Wording.ONLY_THIS_RUN: ", only this run",
    Wording.FOLLOW_UP: ", only this run, as it is a follow-up turn",
    Wording.TAKEN: ", only this run, as another item has its wording",
}


@dataclass(frozen=True)
class Notice:
    """What an action came to."""

    text: str = ""
    warns: bool = False
    # A run to offer a link to.
    about: str | None = None
    # The run to show next, with the note and cause in `draft`.
    keep: str | None = None
    draft: Mapping[str, str | None] = field(default_factory=dict)

    @classmethod
    def staying(cls, text: str, form: Submitted) -> Self:
        return cls(text, keep=form.identifier("run"), draft=form.filled("note", "reason_code"))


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

    def act(
        self, form: Submitted, action: Callable[[Tx], Notice], *, edits_items: bool = False
    ) -> Response:
        """Do something to the run on screen, which may have been deleted since it was shown."""
        with self.view.project.write() as tx:
            try:
                find_run(tx, form.identifier("run"))
            except NotFoundError:
                notice = Notice("Not saved: that run has been deleted.", warns=True)
            else:
                notice = action(tx)
        if edits_items:
            grading.catch_up(self.view.project)
        return self.show(notice)

    def show(self, notice: Notice) -> Response:
        if not is_htmx(self.view.request):
            return redirect(self.view.request, self.view.links.here("/review"))
        return fragment(self.view, "review/desk.html", **self.contents(notice))

    def contents(self, notice: Notice) -> dict[str, Any]:
        settings = self.view.request.app.state.settings
        lease, encoder = timedelta(seconds=settings.lease_seconds), current_encoder(settings)
        with self.view.project.write() as tx:
            turn = self.queue(tx).next_turn(lease, keep=notice.keep)
        with self.view.project.read() as tx:
            queue = self.queue(tx)
            detail = read_with_item(tx, turn.run_id, self.view.caller.name) if turn.run_id else None
            similar = suggest_items(tx, encoder, detail.run) if detail and not detail.item else []
            return {
                "kind": self.kind,
                "settings": self.settings,
                "turn": turn,
                "detail": detail.guided_by(similar[0].item) if detail and similar else detail,
                "day": DailyQuota.of(tx) if self.kind == Kind.DAILY else None,
                "similar": similar,
                "golden_sets": set_names(tx),
                "progress": queue.progress(),
                "with_others": [] if detail else [d.model_dump() for d in queue.held_by_others()],
                "notice": notice,
                "draft": notice.draft if notice.keep == turn.run_id else {},
                "token": uuid.uuid4().hex,
            }


CurrentScreen = Annotated[ReviewScreen, Depends()]


@router.get("")
def review_screen(screen: CurrentScreen) -> HTMLResponse:
    with screen.view.project.read() as tx:
        facets = read_facets(tx)
    reply = page(screen.view, "review/page.html", facets=facets, **screen.contents(Notice()))
    # Back must ask again: the run that this page first showed may be labelled by now.
    reply.headers["Cache-Control"] = "no-store"
    return reply


@router.post("/label")
def label_turn(screen: CurrentScreen, form: Form) -> Response:
    """With an `item`, this accepts a suggestion: it links the run too."""
    # The same answer to the same screen is one label, however often it is sent.
    given = {
        "id": f"{form['token']}-{form['verdict']}",
        "adjudication": screen.kind == Kind.DISPUTES,
    }
    cause = ["reason_code"] if form["verdict"] in (*REFUSAL_VERDICTS, UNSURE) else []
    new = validated(labels.NewLabel, form.filled("verdict", "note", *cause) | given)
    run_id, caller = form.identifier("run"), screen.view.caller

    def label(tx: Tx) -> Notice:
        earlier = labels.standing_label(tx, run_id, caller.name, adjudication=new.adjudication)
        if earlier and earlier.id != new.id:
            said = f"Not saved: that run was already labelled “{names.VERDICTS[earlier.verdict]}”."
            return Notice(said, warns=True, about=run_id)
        if labels.was_retracted(tx, new):
            return Notice("Not saved: that label was undone.", warns=True, keep=run_id)
        # The link comes first, while the run is still leased, so that undo can take it back.
        linked = _link(tx, form, caller.name) if form["item"] and not earlier else ""
        labels.add_label(tx, run_id, new, caller)
        saved = f"Saved: {names.VERDICTS[new.verdict].lower()}."
        caveat = _why_it_does_not_stand(tx, run_id, new.verdict)
        return Notice(" ".join(filter(None, (saved, caveat, linked))))

    return screen.act(form, label)


def _why_it_does_not_stand(tx: Tx, run_id: str, verdict: str) -> str:
    run = find_run(tx, run_id)
    if verdict in (UNSURE, run.verdict):
        return ""
    if labels.awaits_second_review(tx, run.id):
        return "It counts once a second person has read the run."
    return "Another reviewer disagrees." if run.disputed else "An admin’s ruling outranks it."


@router.post("/skip")
def skip_turn(screen: CurrentScreen, form: Form) -> Response:
    def skip(tx: Tx) -> Notice:
        run_id, name = form.identifier("run"), screen.view.caller.name
        if labels.standing_label(tx, run_id, name, adjudication=screen.kind == Kind.DISPUTES):
            return Notice("That run was already labelled.", about=run_id)
        screen.queue(tx).skip(run_id)
        return Notice("Skipped.")

    return screen.act(form, skip)


@router.post("/undo")
def undo_turn(screen: CurrentScreen, form: Form) -> Response:
    if not form["step"]:
        return screen.show(Notice("There is nothing to undo."))
    view = screen.view
    try:
        with view.project.write() as tx:
            undone = undo(tx, view.caller.name, form["step"])
    except ConflictError as error:
        return screen.show(Notice(str(error), warns=True, keep=form.identifier("run")))
    what = undone.what
    if undone.made:
        is_gone = link_changes.remove_if_unused(view.project, undone.made, view.caller.name)
        what = "the new golden item" if is_gone else "the link; the item stays, as it is now in use"
    draft = undone.label.model_dump(include={"note", "reason_code"}) if undone.label else {}
    return screen.show(Notice(f"Undone: {what}.", keep=undone.run_id, draft=draft))


@router.post("/unskip")
def unskip_turns(screen: CurrentScreen) -> Response:
    with screen.view.project.write() as tx:
        screen.queue(tx).bring_back_skipped()
    return screen.show(Notice("The skipped runs are back."))


@router.post("/take-over")
def take_over_turn(screen: CurrentScreen, form: Form) -> Response:
    with screen.view.project.write() as tx:
        screen.queue(tx).take_over(form.number("draw"))
    return screen.show(Notice())


@router.post("/link")
def link_turn(screen: CurrentScreen, form: Form) -> Response:
    run_id, reviewer = form.identifier("run"), screen.view.caller.name

    def link(tx: Tx) -> Notice:
        if not form["item"]:
            link_changes.unlink(tx, run_id, reviewer)
            return Notice.staying("Unlinked.", form)
        return Notice.staying(f"{_link(tx, form, reviewer)} Now give your verdict.", form)

    return screen.act(form, link)


def _link(tx: Tx, form: Submitted, reviewer: str) -> str:
    run_id, item = form.identifier("run"), (form["golden_set"], form.identifier("item"))
    linked = link_changes.link(tx, run_id, reviewer, item, remember=not form["only_this"])
    others = ("at least " if linked.may_be_more else "") + counted(linked.twins, "other run")
    twins = f" That graded {others}." if linked.twins else ""
    return f"Linked{_SCOPES[linked.wordings[0]]}.{twins}"


@router.post("/golden")
def add_turn_to_golden(screen: CurrentScreen, form: Form) -> Response:
    set_name, item = read_new_item(form)

    def add(tx: Tx) -> Notice:
        link_changes.add_item(tx, form.identifier("run"), screen.view.caller.name, set_name, item)
        return Notice.staying(f"Added to {set_name}.", form)

    return screen.act(form, add, edits_items=True)


def read_new_item(form: Submitted) -> tuple[str, Item]:
    set_name = validated(Named, {"name": form["golden_set"].strip()}, {"name": "golden set"}).name
    lists = {name: form.lines(name) for name in ("answers", "evidence")}
    return set_name, validated(Item, form.filled("question", "answerable") | lists)
