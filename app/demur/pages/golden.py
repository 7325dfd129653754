"""The Golden sets screens: all the sets, and one set."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.golden import edits, items, sets
from demur.golden.contradictions import contradicted_items
from demur.pages.golden_confirm import ask_first
from demur.pages.rendering import page, redirect
from demur.pages.view import AdminView, CurrentView, Form
from demur.rules.display import counted
from demur.rules.golden_item import Timeline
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
def remove_set(view: AdminView, author: CallerName, form: Form, name: str) -> Response:
    with view.project.read() as tx:
        exists = name in sets.set_names(tx)
        ids = {item.id for item in items.export_items(tx, name)} if exists else set()
    if exists:
        warning = f"This deletes the whole set, with its {counted(len(ids), 'item')}."
        emptied: dict[str, Timeline] = {item_id: {} for item_id in ids}
        if question := ask_first(view, form, name, emptied, "Delete the set", warning):
            return question
        edits.delete_set(view.project, name, author)
    return redirect(view.request, view.links.to("/golden"))
