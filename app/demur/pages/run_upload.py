"""Uploading runs. The browser sends the file again with each change, so nothing is kept."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.errors import InvalidInputError, Problem
from demur.exports.restore import restore
from demur.importing.batches import take_batch
from demur.importing.importer import Import, given_fields
from demur.importing.readers.run_columns import ALIASES
from demur.pages.rendering import fragment, page
from demur.pages.uploads import read_options, uploaded
from demur.pages.view import AdminView, Form, Submitted, View
from demur.rules.transcript import read_transcript
from demur.runs.posted import parse_run
from demur.settings import Settings
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/import")

_RUNS_SHOWN = 5


@router.get("")
def import_page(view: AdminView, settings: CurrentSettings) -> HTMLResponse:
    return page(view, "import/page.html", limit=settings.max_body_bytes)


@router.post("/preview")
def preview_runs(view: AdminView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    if "file" not in form.files:
        return HTMLResponse("")
    with _read(view, settings, form) as job:
        summary = job.check()
        shown = [
            (run, read_transcript(parse_run(run).body())) for run in job.first_runs(_RUNS_SHOWN)
        ]
    values = {"summary": summary, "shown": shown, "form": form, "fields": ALIASES}
    return fragment(view, "import/preview.html", **values)


@router.post("")
def upload_runs(view: AdminView, settings: CurrentSettings, form: Form) -> HTMLResponse:
    with _read(view, settings, form) as job:
        if (rejected := job.check().rejected) and not form["partial"]:
            raise InvalidInputError(*(Problem(str(each)) for each in rejected))
        return fragment(view, "import/done.html", summary=job.store())


@contextmanager
def _read(view: View, settings: Settings, form: Submitted) -> Iterator[Import]:
    name, data = uploaded(form)
    given = given_fields(**form.filled("agent", "model", "eval_id"))
    destination = partial(take_batch, view.project, settings)
    restorer = partial(restore, view.project, settings=settings, partial=True)
    with closing(
        Import(destination, restorer, read_options(form, ALIASES, settings), given)
    ) as job:
        job.read(name, io.BytesIO(data))
        yield job
