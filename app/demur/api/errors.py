"""Errors as JSON."""

from typing import Any

from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from demur.errors import DemurError, InvalidInputError, Problem

_MOST_PROBLEMS = 50_000


class ProblemView(BaseModel):
    msg: str = Field(description="The place and the cause, in one line.")
    loc: list[int | str]
    index: int | None = Field(description="The position in the request, from 0.")
    line: int | None = Field(description="The line of the body, from 1.")
    field: str | None


class Invalid(BaseModel):
    detail: list[ProblemView]


class Refused(BaseModel):
    detail: str


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    422: {"model": Invalid, "description": "Bad input. Nothing was stored."},
    "4XX": {"model": Refused, "description": "Not allowed, not found, in conflict or too large."},
}


def error_response(error: DemurError) -> JSONResponse:
    body: BaseModel = Refused(detail=str(error))
    if isinstance(error, InvalidInputError):
        problems = list(error.problems[:_MOST_PROBLEMS])
        if more := len(error.problems) - len(problems):
            problems.append(Problem(f"and {more:,} more"))
        body = Invalid(detail=[_view(problem) for problem in problems])
    return JSONResponse(body.model_dump(), error.status, error.headers)


def _view(problem: Problem) -> ProblemView:
    place: list[int | str | None] = [problem.index, problem.field]
    return ProblemView(
        msg=str(problem),
        loc=[part for part in place if part is not None],
        index=problem.index,
        line=problem.line,
        field=problem.field,
    )
