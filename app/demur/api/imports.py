"""The route through which `demur import --server` checks and stores a file, a batch at a time."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field

from demur.api import openapi
from demur.formats.decoding import decode
from demur.formats.json_records import read_records
from demur.importing.batches import BatchResult, Database
from demur.importing.history import Digest, NewImport, Overlap, begin_import
from demur.importing.staging import BATCH_RUNS
from demur.web.access import ProjectToPostTo
from demur.web.dependencies import CurrentSettings
from demur.web.request_body import JsonRoute, RawBody

router = APIRouter(tags=["Runs"], route_class=JsonRoute)

_DIGEST = "5d41402abc4b2a76b9719d911017c592"


class Rows(BaseModel):
    rows: list[Digest] = Field(max_length=BATCH_RUNS)


class BegunImport(BaseModel):
    id: int


@router.post("/imports", openapi_extra=openapi.records_body("PostedRun", openapi.RUN))
def post_import_batch(
    project: ProjectToPostTo,
    settings: CurrentSettings,
    body: RawBody,
    dry_run: Annotated[bool, Query(description="Check the runs, and store none.")] = False,
    import_id: Annotated[int | None, Query(description="The import that they are part of.")] = None,
) -> BatchResult:
    """Of up to 500 runs, store the valid, list the rest, and count the golden matches."""
    database, records = (
        Database(project, settings),
        read_records(decode(body), settings.max_nesting),
    )
    return database.check(records) if dry_run else database.store(records, import_id)


@router.post("/imports/begin")
def post_import(
    project: ProjectToPostTo,
    new: Annotated[NewImport, Body(examples=[{"name": "march.csv", "headers": _DIGEST}])],
) -> BegunImport:
    """Record an import, so that the batches which name it can be undone together."""
    return BegunImport(id=begin_import(project, new))


@router.post("/imports/overlap")
def post_overlap(
    project: ProjectToPostTo,
    settings: CurrentSettings,
    asked: Annotated[Rows, Body(examples=[{"rows": [_DIGEST]}])],
) -> Overlap:
    """Count the rows that were imported before. It stores nothing."""
    return Database(project, settings).overlap(asked.rows)
