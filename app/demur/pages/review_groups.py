"""Labelling near-identical refusals in bulk."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.metrics.facets import read_facets
from demur.pages.rendering import page, redirect
from demur.pages.run_detail import read_with_item
from demur.pages.view import Form, ReviewerView
from demur.review import bulk

router = APIRouter(prefix="/review/groups")

_GROUPS_A_PAGE = 10


@router.get("")
def groups_screen(view: ReviewerView) -> HTMLResponse:
    reviewer = view.caller.name
    with view.project.read() as tx:
        groups = bulk.find_groups(tx, reviewer, view.filters)
        values = {
            "total": len(groups),
            "groups": [
                (g, read_with_item(tx, g.runs[0].id, reviewer)) for g in groups[:_GROUPS_A_PAGE]
            ],
            "last_batch": bulk.last_batch(tx, reviewer),
            "facets": read_facets(tx),
        }
    return page(view, "review/groups.html", settings=tx.project, **values)


@router.post("/label")
def label_group(view: ReviewerView, form: Form) -> Response:
    fields = form.filled("verdict", "reason_code") | {"run_ids": form.ticked("run:")}
    with view.project.write() as tx:
        bulk.label_in_bulk(
            tx, validated(bulk.BulkLabel, fields, {"run_ids": "runs"}), view.caller.name
        )
    return redirect(view.request, view.links.here("/review/groups"))


@router.post("/undo")
def undo_group(view: ReviewerView, form: Form) -> Response:
    with view.project.write() as tx:
        bulk.undo_batch(tx, form["batch"], view.caller)
    return redirect(view.request, view.links.here("/review/groups"))
