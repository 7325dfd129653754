"""Uploading a golden set. The browser sends the file again with each change, so nothing is kept."""

from pathlib import PurePath

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.formats.compression import unpack
from demur.golden.columns import ALIASES
from demur.golden.edits import Plan, import_items, plan_import
from demur.golden.files import GoldenFile, read_golden
from demur.golden.impact import impact_of
from demur.golden.periods import digest
from demur.pages.messages import plain
from demur.pages.rendering import fragment, redirect
from demur.pages.uploads import in_form_words, read_options, uploaded
from demur.pages.view import Form, ReviewerView, Submitted, View
from demur.rules.fields import Named
from demur.settings import Settings
from demur.web.access import CallerName
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/golden")


@router.post("/preview")
def preview_upload(view: ReviewerView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    if "file" not in form.files:
        return HTMLResponse("")
    return _preview(view, form, _read(form, settings), _set_name(form))


@router.post("")
def upload(
    view: ReviewerView, settings: CurrentSettings, author: CallerName, form: Form
) -> Response:
    file, name = _read(form, settings), _set_name(form)
    items = file.checked_items()
    with view.project.read() as tx:
        plan = plan_import(tx, name, items)
    if plan.summary.updated and form["replacing"] != _replaced(plan):
        redrawn = _preview(view, form, file, name, is_stale=True)
        redrawn.headers.update({"HX-Retarget": "#preview", "HX-Reswap": "innerMorph"})
        return redrawn
    done = import_items(view.project, name, items, author)
    counts = {"added": done.created, "updated": done.updated, "unchanged": done.unchanged}
    return redirect(view.request, view.links.to("/golden/{}", name, **counts))


def _preview(
    view: View, form: Submitted, file: GoldenFile, name: str, *, is_stale: bool = False
) -> HTMLResponse:
    with view.project.read() as tx:
        plan = plan_import(tx, name, [] if file.problems or file.undecided else file.items)
        impact = impact_of(tx, name, plan.changed)
    values = {"file": file, "name": name, "plan": plan, "form": form, "fields": ALIASES}
    checks = {"impact": impact, "replacing": _replaced(plan), "is_stale": is_stale}
    problems = [in_form_words(plain(problem)) for problem in file.problems[:10]]
    return fragment(view, "golden/preview.html", problems=problems, **values, **checks)


def _replaced(plan: Plan) -> str:
    """Stands for what an import would overwrite, which must be what its preview described."""
    return digest(*(plan.before.get(item_id, {}) for item_id in plan.changed))


def _read(form: Submitted, settings: Settings) -> GoldenFile:
    data = unpack(uploaded(form)[1], settings.max_body_bytes)
    answerable = {"yes": True, "no": False}.get(form["answerable"])
    return read_golden(data, read_options(form, ALIASES, settings), answerable)


def _set_name(form: Submitted) -> str:
    name = form["name"].strip() or PurePath(form.files["file"][0].removesuffix(".gz")).stem.strip()
    return validated(Named, {"name": name}).name
