"""Routes for labels."""

from typing import Annotated

from fastapi import APIRouter, Body

from demur.review import labels
from demur.runs.views import LabelView
from demur.web.bodies import JsonRoute
from demur.web.dependencies import CallerName, CurrentProject

router = APIRouter(tags=["Review"], route_class=JsonRoute)

_LABEL_EXAMPLE = {"verdict": "true_refusal", "reason_code": "insufficient_context"}


@router.post("/runs/{id:text}/labels")
def post_label(
    project: CurrentProject,
    caller: CallerName,
    id: str,
    label: Annotated[labels.NewLabel, Body(examples=[_LABEL_EXAMPLE])],
) -> LabelView:
    """Give a verdict on a run. It outranks the golden item, and the reviewer's earlier labels."""
    with project.write() as tx:
        return labels.add_label(tx, id, label, label.reviewer or caller)


@router.delete("/labels/{id:text}", status_code=204)
def retract_label(project: CurrentProject, caller: CallerName, id: str) -> None:
    """Take a label back. It stays in the run's `retracted_labels`."""
    with project.write() as tx:
        labels.retract(tx, labels.find_label(tx, id), caller)
