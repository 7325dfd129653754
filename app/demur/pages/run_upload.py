"""Uploading runs. The browser sends the file again with each change, so nothing is kept."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.errors import InvalidInputError, Problem
from demur.exports.restore import restore
from demur.formats.cells import header_key
from demur.importing import history
from demur.importing.batches import Database
from demur.importing.identity import headers_digest
from demur.importing.importer import Import, given_fields
from demur.importing.readers.run_columns import ALIASES
from demur.importing.readers.run_files import first_columns
from demur.importing.summary import Summary
from demur.pages.rendering import fragment, page
from demur.pages.uploads import in_form_words, read_options, uploaded
from demur.pages.view import AdminView, Form, Submitted, View
from demur.rules.transcript import read_transcript
from demur.runs.posted import parse_run
from demur.settings import Settings
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/import")

_RUNS_SHOWN = 5


@router.get("")
def import_page(view: AdminView, settings: CurrentSettings) -> HTMLResponse:
    return page(view, "import/page.html", limit=settings.max_body_bytes, past=_past(view))


@router.post("/preview")
def preview_runs(view: AdminView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    if "file" not in form.files:
        return HTMLResponse("")
    chosen = _with_remembered_mapping(view, settings, form)
    with _read(view, settings, chosen) as job:
        summary = job.check()
        shown = [
            (run, read_transcript(parse_run(run).body())) for run in job.first_runs(_RUNS_SHOWN)
        ]
    values = _said(summary) | {"shown": shown, "form": chosen, "fields": ALIASES}
    return fragment(view, "import/preview.html", is_remembered=chosen is not form, **values)


@router.post("")
def upload_runs(view: AdminView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    with _read(view, settings, _with_remembered_mapping(view, settings, form)) as job:
        if (problems := job.check().problems(in_form_words)) and not form["partial"]:
            raise InvalidInputError(*map(Problem, problems))
        summary = job.store()
    return fragment(view, "import/done.html", past=_past(view), is_refresh=True, **_said(summary))


@router.post("/{import_id}/undo")
def undo(view: AdminView, import_id: int, form: Form) -> HTMLResponse:
    labelled = form.number("labelled") if form["labelled"] else 0
    undone = history.undo_import(view.project, import_id, most_labelled=labelled)
    reply = fragment(view, "import/past.html", past=_past(view), undone=undone)
    # A preview beside it may count those runs as duplicates.
    reply.headers["HX-Trigger"] = "undone"
    return reply


def _said(summary: Summary) -> dict[str, Any]:
    warnings = list(map(in_form_words, summary.warnings))
    return {"summary": summary, "problems": summary.problems(in_form_words), "warnings": warnings}


def _past(view: View) -> list[history.ListedImport]:
    with view.project.read() as tx:
        return history.list_imports(tx)


def _with_remembered_mapping(view: View, settings: Settings, form: Submitted) -> Submitted:
    """Until the form has choices of its own, it takes those last made for the same headers."""
    if any(name.startswith("map-") for name in form.fields):
        return form
    name, data = uploaded(form)
    columns = first_columns(name, io.BytesIO(data), read_options(form, ALIASES, settings))
    with view.project.read() as tx:
        last = history.last_with_headers(tx, headers_digest(columns)) if columns else None
        if not (last and (last.overrides or last.date_order)):
            return form
        spelled = {header_key(column): column for column in columns}
        choices = {
            f"map-{field}": f"={column and spelled.get(header_key(column), column)}"
            for field, column in last.overrides.items()
        }
        choices["date_order"] = last.date_order or ""
    return replace(form, fields=choices | form.fields)


@contextmanager
def _read(view: View, settings: Settings, form: Submitted) -> Iterator[Import]:
    name, data = uploaded(form)
    given = given_fields(**form.filled("agent", "model", "eval_id"))
    destination = Database(view.project, settings)
    restorer = partial(restore, view.project, settings=settings, partial=True)
    with closing(
        Import(destination, restorer, read_options(form, ALIASES, settings), given)
    ) as job:
        job.read(name, io.BytesIO(data))
        yield job
