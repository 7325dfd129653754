"""Routes for exporting, and for restoring an export."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from demur.api import openapi
from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.exports import labels, runs, series
from demur.exports.restore import Restored, restore
from demur.formats.export_lines import Format, export_line
from demur.formats.limits import SizeLimits, read_bounded_records
from demur.metrics.series import read_series
from demur.rules.filters import RunFilters
from demur.rules.instants import parse_zone
from demur.rules.periods import Interval
from demur.rules.vocabulary import Dimension
from demur.web.access import ProjectToAdminister, ProjectToRead
from demur.web.dependencies import CurrentSettings
from demur.web.downloads import download
from demur.web.request_body import FileBody

router = APIRouter(tags=["Export"])

_LINE = export_line("run", {"posted": openapi.RUN, "received_at": "2026-03-01T09:30:00Z"})
_LINES = {"application/x-ndjson": {"schema": {"type": "string"}, "example": _LINE}}


@router.get("/export/runs", response_class=StreamingResponse, openapi_extra=FILTER_PARAMETERS)
def export_runs(
    project: ProjectToAdminister, filters: Filters, format: Format = Format.JSONL
) -> StreamingResponse:
    """The runs that pass the filters. As JSONL, with all the data behind their figures."""
    lines = runs.export_runs(project, filters, format)
    return download(lines, _file_name(project.name, "runs", filters), format)


@router.get("/export/labels", response_class=StreamingResponse, openapi_extra=FILTER_PARAMETERS)
def export_labels(
    project: ProjectToAdminister, filters: Filters, format: Format = Format.JSONL
) -> StreamingResponse:
    """The labels of the runs that pass the filters, the retracted among them."""
    lines = labels.export_labels(project, filters, format)
    return download(lines, _file_name(project.name, "labels", filters), format)


@router.get("/export/series", response_class=StreamingResponse, openapi_extra=FILTER_PARAMETERS)
def export_series(
    project: ProjectToRead,
    filters: Filters,
    format: Format = Format.JSONL,
    interval: Interval = Interval.DAY,
    tz: Annotated[str, Query(description="An IANA zone.", examples=["Europe/Paris"])] = "UTC",
    group_by: Dimension | None = None,
) -> StreamingResponse:
    """The points of `/metrics/series`, one to a line."""
    with project.read() as tx:
        found = read_series(tx, filters, interval, parse_zone(tz), group_by)
    lines = series.export_series(found, format)
    return download(lines, _file_name(project.name, "series", filters), format)


@router.post("/restore", openapi_extra={"requestBody": {"required": True, "content": _LINES}})
def restore_export(
    project: ProjectToAdminister,
    settings: CurrentSettings,
    body: FileBody,
    partial: Annotated[
        bool, Query(description="Store the valid lines, and list the rest.")
    ] = False,
    dry_run: Annotated[bool, Query(description="Count what is new, and store nothing.")] = False,
) -> Restored:
    """Store lines of a JSONL export, whole or in batches in its order. A repeat is harmless."""
    bounds = SizeLimits(settings.max_body_bytes)
    records = read_bounded_records(body, bounds, settings.max_nesting, by_line=True)
    return restore(project, records, settings, partial=partial, dry_run=dry_run)


def _file_name(project: str, kind: str, filters: RunFilters) -> str:
    """A part must not pass for the whole, which may be someone's backup."""
    return f"{project}-{kind}-filtered" if filters.given() else f"{project}-{kind}"
