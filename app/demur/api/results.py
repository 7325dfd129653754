"""The route for test results."""

from typing import Annotated

from fastapi import APIRouter, Body

from demur.runs.results import NewResult, ResultReceipt, add_result
from demur.web.access import CallerName, ProjectToPostTo
from demur.web.request_body import JsonRoute

router = APIRouter(tags=["Runs"], route_class=JsonRoute)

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
