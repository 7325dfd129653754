"""Uploading a golden set. The browser sends the file again with each change, so nothing is kept."""

from pathlib import PurePath

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.formats.compression import unpack
from demur.golden.columns import ALIASES
from demur.golden.edits import import_items, plan_import
from demur.golden.files import GoldenFile, read_golden
from demur.golden.impact import impact_of
from demur.pages.rendering import fragment, redirect
from demur.pages.uploads import read_options, uploaded
from demur.pages.view import Form, ReviewerView, Submitted
from demur.rules.fields import Named
from demur.settings import Settings
from demur.web.access import CallerName
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/golden")


@router.post("/preview")
def preview_upload(view: ReviewerView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    if "file" not in form.files:
        return HTMLResponse("")
    file, name = _read(form, settings), _set_name(form)
    with view.project.read() as tx:
        plan = plan_import(tx, name, [] if file.problems or file.undecided else file.items)
        impact = impact_of(tx, name, plan.changed)
    values = {"file": file, "name": name, "plan": plan, "form": form, "fields": ALIASES}
    return fragment(view, "golden/preview.html", impact=impact, **values)


@router.post("")
def upload(
    view: ReviewerView, settings: CurrentSettings, author: CallerName, form: Form
) -> Response:
    items, name = _read(form, settings).checked_items(), _set_name(form)
    done = import_items(view.project, name, items, author)
    counts = {"added": done.created, "updated": done.updated, "unchanged": done.unchanged}
    return redirect(view.request, view.links.to("/golden/{}", name, **counts))


def _read(form: Submitted, settings: Settings) -> GoldenFile:
    data = unpack(uploaded(form)[1], settings.max_body_bytes)
    answerable = {"yes": True, "no": False}.get(form["answerable"])
    return read_golden(data, read_options(form, ALIASES, settings), answerable)


def _set_name(form: Submitted) -> str:
    name = form["name"].strip() or PurePath(form.files["file"][0].removesuffix(".gz")).stem.strip()
    return validated(Named, {"name": name}).name
