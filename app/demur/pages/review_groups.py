"""The Groups screen. Each action answers with a card that says what it did, and can undo it."""

from collections import Counter
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from demur import grading
from demur.embeddings.backlog import read_status
from demur.embeddings.encoders import current_encoder
from demur.errors import ConflictError, InvalidInputError, validated
from demur.golden.items import item_key
from demur.golden.sets import set_names
from demur.metrics.facets import read_facets
from demur.pages.group_cards import read_card
from demur.pages.rendering import fragment, is_htmx, page, redirect
from demur.pages.review import read_new_item
from demur.pages.view import Form, ReviewerView, Submitted, View
from demur.review import bulk, golden_links, groups, link_changes
from demur.review.link_changes import ItemName
from demur.runs.lookup import read_run
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

router = APIRouter(prefix="/review/groups")

_GROUPS_A_PAGE = 10


@router.get("")
def groups_screen(view: ReviewerView, cursor: Annotated[int, Query(ge=0)] = 0) -> HTMLResponse:
    reviewer, settings = view.caller.name, view.request.app.state.settings
    encoder, end = current_encoder(settings), cursor + _GROUPS_A_PAGE
    with view.project.read() as tx:
        found = groups.find_groups(tx, encoder, reviewer, view.filters)
        values = {
            "total": len(found),
            "covered": sum(len(group.runs) for group in found),
            "cards": [read_card(tx, group, reviewer) for group in found[cursor:end]],
            "next": end if found[end:] else None,
            "by_meaning": encoder.is_model,
            "unread": read_status(tx, settings).waiting if encoder.is_model else 0,
            "golden_sets": set_names(tx),
            "last_batch": bulk.last_batch(tx, reviewer),
            "facets": read_facets(tx),
        }
    reply = page(view, "review/groups.html", settings=tx.project, **values)
    reply.headers["Cache-Control"] = "no-store"
    return reply


@router.post("/label")
def label_group(view: ReviewerView, form: Form) -> Response:
    with view.project.write() as tx:
        fields = form.filled("verdict", "reason_code") | {"run_ids": _chosen(tx, view, form)}
        batch = bulk.label_in_bulk(tx, validated(bulk.BulkLabel, fields), view.caller.name)
    left_out = len(form.ticked("run:")) - batch.labelled
    return _done(view, batch=batch, verdict=form["verdict"], left_out=left_out)


@router.post("/link")
def link_group(view: ReviewerView, form: Form) -> Response:
    item = (form["item_set"], form.identifier("item"))
    with view.project.write() as tx:
        chosen = _chosen(tx, view, form)
        link_changes.check_in_effect(tx, chosen, item)
        golden_links.link_all(tx, chosen, *item, remember=True)
    return _linked(view, form, chosen, item, is_new=False)


@router.post("/golden")
def make_item_of_group(view: ReviewerView, form: Form) -> Response:
    set_name, item = read_new_item(form)
    with view.project.write() as tx:
        chosen = _chosen(tx, view, form)
        if form.identifier("first") != chosen[0] and item.question == form["offered"].strip():
            # The question on offer was that of a run which has been left out.
            asked = read_run(tx, chosen[0], view.caller.name).input
            item = item.model_copy(update={"question": asked or item.question})
        item_id, is_new = link_changes.make_item(tx, chosen, set_name, item, view.caller.name)
    grading.catch_up(view.project)
    return _linked(view, form, chosen, (set_name, item_id), is_new=is_new)


@router.post("/undo")
def undo_group(view: ReviewerView, form: Form) -> Response:
    item = (form["item_set"], form.identifier("item"))
    with view.project.write() as tx:
        if form["item"]:
            linked = [row.external_id for row in _linked_to(tx, form.ticked("run:"), item)]
            golden_links.unlink_all(tx, linked)
        else:
            bulk.undo_batch(tx, form["batch"], view.caller)
    if form["is_new"]:
        link_changes.remove_if_unused(view.project, item, view.caller.name)
    return redirect(view.request, view.links.here("/review/groups"))


def _chosen(tx: Tx, view: View, form: Submitted) -> list[str]:
    """Only runs that still wait, so that a stale or repeated form changes no verdict."""
    if not (ticked := form.ticked("run:")):
        raise InvalidInputError.because("Tick at least one question.")
    if not (waiting := groups.still_waiting(tx, ticked, view.caller.name)):
        raise ConflictError("These runs have been judged already. Reload to see what is left.")
    return waiting


def _linked_to(tx: Tx, run_ids: list[str], item: ItemName) -> list[Any]:
    query = sa.select(*runs.c["external_id", "verdict", "maybe_retrieval_miss"])
    chosen = in_list(tx.session, runs.c.external_id, run_ids)
    return tx.rows(query.where(chosen, runs.c.linked_item_id == item_key(tx, *item)))


def _linked(
    view: View, form: Submitted, chosen: list[str], item: ItemName, *, is_new: bool
) -> Response:
    with view.project.read() as tx:
        rows = _linked_to(tx, chosen, item)
    return _done(
        view,
        batch=None,
        linked=chosen,
        item=item,
        is_new=is_new,
        verdicts=Counter(row.verdict for row in rows if row.verdict),
        doubtful=sum(row.maybe_retrieval_miss for row in rows),
        left_out=len(form.ticked("run:")) - len(chosen),
    )


def _done(view: View, **values: Any) -> Response:
    if not is_htmx(view.request):
        return redirect(view.request, view.links.here("/review/groups"))
    return fragment(view, "review/group_done.html", **values)
