"""Routes for the always-on checks and their findings."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from demur.api.parameters import FILTER_PARAMETERS, Cursor, Filters, Limit
from demur.findings import backlog, causes, listing
from demur.runs.findings import FindingView
from demur.web.access import CallerName, ProjectToAdminister, ProjectToRead, ProjectToReview
from demur.web.request_body import JsonRoute

router = APIRouter(tags=["Checks"], route_class=JsonRoute)


@router.get("/findings", openapi_extra=FILTER_PARAMETERS)
def list_findings(
    project: ProjectToRead,
    filters: Filters,
    cause: Annotated[str | None, Query(description="Such as `pytest missing`.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> listing.FindingPage:
    """The findings of the runs that pass the filters, newest first, the dismissed among them."""
    with project.read() as tx:
        return listing.list_findings(tx, filters, cause=cause, limit=limit, cursor=cursor)


@router.get("/findings/causes", openapi_extra=FILTER_PARAMETERS)
def read_causes(project: ProjectToRead, filters: Filters) -> causes.Causes:
    """Findings grouped by cause, the commonest first, each with its trend."""
    with project.read() as tx:
        return causes.read_causes(tx, filters)


@router.post("/findings/{id}/review")
def review_finding(
    project: ProjectToReview,
    reviewer: CallerName,
    key: Annotated[int, Path(alias="id", ge=0, lt=2**63)],
    body: Annotated[listing.NewReview, Body(examples=[{"review": "dismissed"}])],
) -> FindingView:
    """Confirm or dismiss a finding. A dismissed one is in no count and matches no filter."""
    with project.write() as tx:
        return listing.review_finding(tx, key, body.review, reviewer)


@router.get("/checks")
def read_backlog(project: ProjectToRead) -> backlog.Backlog:
    """How many runs wait to be checked, and on how many a check failed."""
    with project.read() as tx:
        return backlog.read_backlog(tx)


@router.post("/checks/recheck")
def recheck_runs(
    project: ProjectToAdminister,
    wait: Annotated[bool, Query(description="Reply only once every run is done.")] = False,
) -> backlog.Backlog:
    """Check the stored runs again. A finding that still holds keeps its review."""
    return backlog.recheck(project, wait=wait)
