"""Routes for labels, the queue and agreement."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from demur.api.parameters import FILTER_PARAMETERS, Cursor, Filters, Limit
from demur.embeddings.encoders import current_encoder
from demur.review import bulk, groups, labels, quality
from demur.review.agreement import Agreement
from demur.review.pools import Kind
from demur.review.queue import Queue
from demur.rules.fields import Identifier
from demur.rules.filters import RunFilters
from demur.rules.roles import Action
from demur.runs.lookup import read_run
from demur.runs.views import LabelView, RunDetail
from demur.web.access import CallerName, CurrentCaller, ProjectToRead, ProjectToReview, require
from demur.web.dependencies import CurrentSettings
from demur.web.request_body import JsonRoute

router = APIRouter(tags=["Review"], route_class=JsonRoute)

_LABEL_EXAMPLE = {"verdict": "true_refusal", "reason_code": "insufficient_context"}


class Asking(BaseModel):
    kind: Kind = Kind.REFUSALS
    reviewer: Identifier | None = Field(None, description="For solo mode and an admin's key.")


class Skipping(Asking):
    run_id: Identifier


class Leased(BaseModel):
    run: RunDetail | None
    remaining: int = Field(description="The runs that are open to this reviewer, `run` included.")


@dataclass(frozen=True)
class GroupList:
    items: list[groups.Group]


@router.post("/runs/{id:text}/labels")
def post_label(
    project: ProjectToReview,
    caller: CurrentCaller,
    id: str,
    label: Annotated[labels.NewLabel, Body(examples=[_LABEL_EXAMPLE])],
) -> LabelView:
    """Give a verdict on a run. It overrides the golden item, and the reviewer's earlier labels."""
    with project.write() as tx:
        return labels.add_label(tx, id, label, caller)


@router.get("/labels", openapi_extra=FILTER_PARAMETERS)
def list_labels(
    project: ProjectToRead,
    viewer: CallerName,
    filters: Filters,
    reviewer: str | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> quality.LabelPage:
    """Who labelled what and when, newest first."""
    with project.read() as tx:
        return quality.list_labels(
            tx, filters, viewer, limit=limit, cursor=cursor, reviewer=reviewer
        )


@router.delete("/labels/{id:text}", status_code=204)
def retract_label(project: ProjectToReview, caller: CurrentCaller, id: str) -> None:
    """Take a label back. It stays in the run's `retracted_labels`."""
    with project.write() as tx:
        labels.retract_by_id(tx, id, caller)


@router.post("/bulk-labels")
def post_bulk_label(
    project: ProjectToReview,
    caller: CurrentCaller,
    label: Annotated[bulk.BulkLabel, Body(examples=[{**_LABEL_EXAMPLE, "run_ids": ["r-1"]}])],
) -> bulk.Batch:
    """Give one verdict on many runs."""
    with project.write() as tx:
        return bulk.label_in_bulk(tx, label, caller.acting_as(label.reviewer, project.name))


@router.delete("/bulk-labels/{id}", status_code=204)
def retract_bulk_label(project: ProjectToReview, caller: CurrentCaller, id: str) -> None:
    """Take back every label of a batch."""
    with project.write() as tx:
        bulk.undo_batch(tx, id, caller)


@router.post("/queue/next", openapi_extra=FILTER_PARAMETERS)
def lease_next(
    project: ProjectToReview,
    caller: CurrentCaller,
    settings: CurrentSettings,
    filters: Filters,
    asking: Annotated[Asking, Body(examples=[{"kind": "refusals"}])],
) -> Leased:
    """Lease one run, drawn at random. Until it is labelled or skipped, asking gives it again."""
    if asking.kind == Kind.DISPUTES:
        require(caller, Action.ADMINISTER, project)
    reviewer = caller.acting_as(asking.reviewer, project.name)
    with project.write() as tx:
        queue = Queue(tx, reviewer, asking.kind, filters)
        turn = queue.next_turn(timedelta(seconds=settings.lease_seconds))
        run = read_run(tx, turn.run_id, reviewer) if turn.run_id else None
    return Leased(run=run, remaining=turn.remaining)


@router.post("/queue/skip", status_code=204)
def skip_leased(
    project: ProjectToReview,
    caller: CurrentCaller,
    skipping: Annotated[Skipping, Body(examples=[{"run_id": "r-1"}])],
) -> None:
    """Give a leased run back, for someone else."""
    reviewer = caller.acting_as(skipping.reviewer, project.name)
    with project.write() as tx:
        Queue(tx, reviewer, skipping.kind, RunFilters()).skip(skipping.run_id)


@router.get("/queue/groups", openapi_extra=FILTER_PARAMETERS)
def list_groups(
    project: ProjectToReview, reviewer: CallerName, settings: CurrentSettings, filters: Filters
) -> GroupList:
    """Unjudged refusals that ask the same thing, the largest group first. Contexts may differ."""
    with project.read() as tx:
        return GroupList(groups.find_groups(tx, current_encoder(settings), reviewer, filters))


@router.get("/agreement", openapi_extra=FILTER_PARAMETERS)
def read_agreement(project: ProjectToRead, filters: Filters) -> Agreement:
    """Observed agreement, Krippendorff's alpha, and Cohen's kappa for each pair of reviewers."""
    with project.read() as tx:
        return quality.read_agreement(tx, filters)
