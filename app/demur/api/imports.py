"""The route through which `demur import --server` checks and stores a file, a batch at a time."""

from typing import Annotated

from fastapi import APIRouter, Query

from demur.api import openapi
from demur.formats.decoding import decode
from demur.formats.json_records import read_records
from demur.importing.batches import BatchResult, take_batch
from demur.web.access import ProjectToPostTo
from demur.web.dependencies import CurrentSettings
from demur.web.request_body import JsonRoute, RawBody

router = APIRouter(tags=["Runs"], route_class=JsonRoute)


@router.post("/imports", openapi_extra=openapi.records_body("PostedRun", openapi.RUN))
def post_import_batch(
    project: ProjectToPostTo,
    settings: CurrentSettings,
    body: RawBody,
    dry_run: Annotated[bool, Query(description="Check the runs, and store none.")] = False,
) -> BatchResult:
    """Of up to 500 runs, store the valid, list the rest, and count the golden matches."""
    return take_batch(project, settings, read_records(decode(body), settings.max_nesting), dry_run)
