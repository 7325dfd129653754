"""Routes for the detector."""

from typing import Annotated

from fastapi import APIRouter, Query

from demur.runs import corrections, redetection
from demur.web.access import ProjectToAdminister, ProjectToRead
from demur.web.request_body import JsonRoute

router = APIRouter(prefix="/detection", tags=["Detection"], route_class=JsonRoute)


@router.get("")
def read_detection(
    project: ProjectToRead, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> corrections.DetectionReport:
    """Where reviewers corrected the detector, and how many runs wait to be detected again."""
    with project.read() as tx:
        return corrections.report_detection(tx, limit)


@router.post("/redetect")
def redetect_runs(
    project: ProjectToAdminister,
    wait: Annotated[bool, Query(description="Reply only once every run is done.")] = False,
) -> redetection.Redetection:
    """Detect the stored runs again. Posted outcomes and labels are kept."""
    return redetection.redetect(project, wait=wait)
