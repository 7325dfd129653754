"""The Golden sets screens: the sets, one set, and one item with its history."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import InvalidInputError, validated
from demur.golden import edits, items, sets
from demur.golden.contradictions import contradicted_items, set_answerable
from demur.pages.rendering import as_text, page, redirect
from demur.pages.view import AdminView, CurrentView, Form, ReviewerView, Submitted, View
from demur.queries.counts import tally
from demur.rules.fields import Slug
from demur.rules.golden_item import Item
from demur.rules.instants import parse_instant
from demur.web.access import CallerName

router = APIRouter(prefix="/golden")

_ITEMS_A_PAGE = 50


@router.get("")
def golden_screen(view: CurrentView) -> HTMLResponse:
    with view.project.read() as tx:
        found, contradicted = sets.list_sets(tx), contradicted_items(tx)
    return page(view, "golden/sets.html", sets=found, contradicted=contradicted)


@router.get("/{name}")
def set_screen(view: CurrentView, name: str, cursor: str | None = None) -> HTMLResponse:
    answerable = {"yes": True, "no": False}.get(view.links.one("answerable"))
    with view.project.read() as tx:
        found = items.list_items(
            tx, name, limit=_ITEMS_A_PAGE, cursor=cursor, q=view.filters.q, answerable=answerable
        )
        contradicted = contradicted_items(tx, name)
    return page(view, "golden/set.html", name=name, found=found, contradicted=contradicted)


@router.post("/{name}/delete")
def remove_set(view: AdminView, author: CallerName, name: str) -> Response:
    edits.delete_set(view.project, name, author)
    return redirect(view.request, view.links.to("/golden"))


@router.get("/{name}/new")
def new_item_screen(view: ReviewerView, name: Slug) -> HTMLResponse:
    return page(view, "golden/item.html", name=name, item=None, history=[])


@router.post("/{name}/new")
def add_item(view: ReviewerView, author: CallerName, form: Form, name: Slug) -> Response:
    item = validated(Item, _edited_fields(view, form, None) | form.filled("id"))
    item_id = edits.add_item(view.project, name, item, author)
    return redirect(view.request, view.links.to("/golden/{}/items/{}", name, item_id, saved=1))


@router.get("/{name}/items/{item_id:text}")
def item_screen(view: CurrentView, name: str, item_id: str) -> HTMLResponse:
    with view.project.read() as tx:
        history = items.item_history(tx, name, item_id)
        graded = tally(tx, view.filters.replace(golden_set=[name], golden_id=[item_id]))
    item = items.latest(history)
    return page(view, "golden/item.html", name=name, item=item, history=history, graded=graded)


@router.post("/{name}/items/{item_id:text}/edit")
def edit_item(
    view: ReviewerView, author: CallerName, form: Form, name: str, item_id: str
) -> Response:
    with view.project.read() as tx:
        old = items.latest(items.item_history(tx, name, item_id))
    item = validated(Item, dict(old) | _edited_fields(view, form, old))
    edits.import_items(view.project, name, [item], author)
    return redirect(view.request, view.links.to("/golden/{}/items/{}", name, item_id, saved=1))


@router.post("/{name}/items/{item_id:text}/delete")
def remove_item(view: AdminView, author: CallerName, name: str, item_id: str) -> Response:
    edits.delete_item(view.project, name, item_id, author)
    return redirect(view.request, view.links.golden_item(name, item_id))


@router.post("/{name}/items/{item_id:text}/correct")
def correct_item(view: ReviewerView, form: Form, name: str, item_id: str) -> Response:
    set_answerable(view.project, name, item_id, form["answerable"] == "true", view.caller.name)
    return redirect(view.request, view.links.to("/golden/{}/items/{}", name, item_id, saved=1))


def _edited_fields(view: View, form: Submitted, old: Item | None) -> dict[str, Any]:
    """Leave out unchanged fields, because a text box cannot show a list exactly."""
    fields: dict[str, Any] = {name: form[name] for name in ("question", "answerable", "grading")}
    fields["effective_from"] = _effective_from(view, form, old)
    for name in ("wordings", "answers", "evidence", "tags", "context"):
        if old is None or form[name].strip() != as_text(getattr(old, name)).strip():
            fields[name] = form[name].strip() or None if name == "context" else form.lines(name)
    return fields


def _effective_from(view: View, form: Submitted, old: Item | None) -> Any:
    if form["applies"] != "from_date":
        return None
    kept = old.effective_from if old else None
    if kept and kept.astimezone(view.zone).date().isoformat() == form["effective_from"]:
        return kept
    try:
        return parse_instant(form["effective_from"], view.zone)
    except ValueError:
        raise InvalidInputError.because("choose a date", "effective from") from None
