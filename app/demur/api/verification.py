"""Routes for the verification gate."""

from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.verification.funnel import GateFigures, read_gate_figures
from demur.verification.gate import verify
from demur.verification.messages import Decision, Submission
from demur.web.access import ProjectToPostTo, ProjectToRead
from demur.web.dependencies import CurrentSettings
from demur.web.request_body import JsonRoute

router = APIRouter(tags=["Gate"], route_class=JsonRoute)

_EXAMPLE = {
    "question": "How long do I have to return it?",
    "context": ["Refunds are possible within 30 days."],
    "draft": "You have 60 days.",
}
# A separate thread pool, so that calls that wait for a slow judge do not block other routes.
_THREADS = CapacityLimiter(40)


@router.post("/verify")
async def verify_draft(
    project: ProjectToPostTo,
    settings: CurrentSettings,
    sent: Annotated[Submission, Body(examples=[_EXAMPLE])],
) -> Decision:
    """Check a draft, and record it as a run. A refusal is a 200."""
    return await to_thread.run_sync(verify, project, sent, settings, limiter=_THREADS)


@router.get("/metrics/gate", openapi_extra=FILTER_PARAMETERS)
def read_gate_metrics(project: ProjectToRead, filters: Filters) -> GateFigures:
    """The retry funnel, each check's refusal accuracy, and the latency and tokens added."""
    with project.read() as tx:
        return read_gate_figures(tx, filters)
