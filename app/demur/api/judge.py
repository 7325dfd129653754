"""Routes for the judge."""

from dataclasses import dataclass

from fastapi import APIRouter

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.judge.enrolment import retry_failed
from demur.judge.scorecard import Scorecard, read_scorecard
from demur.web.access import ProjectToAdminister, ProjectToRead
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/judge", tags=["Judge"])


@dataclass(frozen=True)
class Retried:
    runs: int


@router.get("/scorecard", openapi_extra=FILTER_PARAMETERS)
def read_judge_scorecard(
    project: ProjectToRead, settings: CurrentSettings, filters: Filters
) -> Scorecard:
    """Each judge model's agreement with reviewers, its latency and tokens, and today's budget."""
    with project.read() as tx:
        return read_scorecard(tx, filters, settings)


@router.post("/retry")
def retry_judge(project: ProjectToAdminister, settings: CurrentSettings) -> Retried:
    """Ask the judge again about the runs on which it failed."""
    with project.write() as tx:
        return Retried(retry_failed(tx, settings.judge_model))
