"""Routes for runs."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field

from demur.api import openapi
from demur.api.parameters import FILTER_PARAMETERS, Cursor, Filters, Limit
from demur.golden.items import set_holding
from demur.review import golden_links
from demur.rules.fields import Identifier, Slug
from demur.runs import ingest, lookup
from demur.runs.feedback import FeedbackReceipt, NewFeedback, add_feedback
from demur.runs.group_commit import GroupCommit
from demur.runs.ingest import Receipt
from demur.runs.results import NewResult, ResultReceipt, add_result
from demur.runs.views import RunDetail, RunPage
from demur.web.access import (
    CallerName,
    ProjectToAdminister,
    ProjectToPostTo,
    ProjectToRead,
    ProjectToReview,
)
from demur.web.request_body import JsonRoute, RawBody

router = APIRouter(tags=["Runs"], route_class=JsonRoute)


class NewLink(BaseModel):
    id: Identifier
    set: Slug | None = Field(None, description="Needed only where several sets have the id.")
    remember: bool = Field(True, description="Keep the run's question as a wording of the item.")


@router.post("/runs", openapi_extra=openapi.records_body("PostedRun", openapi.RUN))
async def post_runs(
    request: Request,
    project: ProjectToPostTo,
    body: RawBody,
    partial: Annotated[bool, Query(description="Store the valid runs, and list the rest.")] = False,
) -> Receipt:
    """Store one run, an array or NDJSON, gzipped or not. A 200 means committed."""
    by_line = "ndjson" in request.headers.get("content-type", "")
    group_commit: GroupCommit = request.app.state.group_commit
    return await group_commit.post(project, body, by_line=by_line, partial=partial)


@router.get("/runs", openapi_extra=FILTER_PARAMETERS)
def list_runs(
    project: ProjectToRead, filters: Filters, limit: Limit = 100, cursor: Cursor = None
) -> RunPage:
    """The runs that pass the filters, newest first."""
    with project.read() as tx:
        return lookup.list_runs(tx, filters, limit=limit, cursor=cursor)


@router.get("/runs/{id:text}")
def read_run(project: ProjectToRead, viewer: CallerName, id: str) -> RunDetail:
    """What was posted, with the outcome and the verdict that stand, and where they came from."""
    with project.read() as tx:
        return lookup.read_run(tx, id, viewer)


# These come before the run's own DELETE, whose id may hold a slash.
@router.put("/runs/{id:text}/golden-item")
def link_golden_item(
    project: ProjectToReview,
    viewer: CallerName,
    id: str,
    link: Annotated[NewLink, Body(examples=[{"id": "g-1"}])],
) -> RunDetail:
    """Link a run to an item, which then grades it and the runs that ask in the same words."""
    with project.write() as tx:
        set_name = link.set or set_holding(tx, link.id)
        golden_links.link(tx, id, set_name, link.id, remember=link.remember)
        return lookup.read_run(tx, id, viewer)


@router.delete("/runs/{id:text}/golden-item", status_code=204)
def unlink_golden_item(project: ProjectToReview, id: str) -> None:
    """Remove a run's link, and the wording that it left."""
    with project.write() as tx:
        golden_links.unlink(tx, id)


@router.delete("/runs/{id:text}", status_code=204)
def delete_run(project: ProjectToAdminister, id: str) -> None:
    """Remove a run and its labels. A run that it superseded counts again."""
    with project.write() as tx:
        ingest.delete_run(tx, id)


_EXAMPLE = {"passed": False, "name": "unit tests", "detail": "2 failed, 40 passed"}


@router.post("/runs/{id:text}/result")
def post_result(
    project: ProjectToPostTo,
    poster: CallerName,
    id: str,
    result: Annotated[NewResult, Body(examples=[_EXAMPLE])],
) -> ResultReceipt:
    """Record a result of your own tests. An answer is correct if all its results passed."""
    with project.write() as tx:
        return add_result(tx, id, result, poster)


@router.post("/runs/{id:text}/feedback")
def post_feedback(
    project: ProjectToPostTo,
    id: str,
    feedback: Annotated[NewFeedback, Body(examples=[{"rating": "down", "comment": "No help."}])],
) -> FeedbackReceipt:
    """Record what the end user thought of a run. It is no verdict. The latest stands."""
    with project.write() as tx:
        return add_feedback(tx, id, feedback)
