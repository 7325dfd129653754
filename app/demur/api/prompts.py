"""Routes for system prompts."""

from typing import Annotated

from fastapi import APIRouter, Body

from demur import stakes
from demur.api.parameters import FILTER_PARAMETERS, Cursor, Filters, Limit
from demur.metrics import prompts
from demur.web.access import ProjectToRead
from demur.web.request_body import JsonRoute

router = APIRouter(prefix="/prompts", tags=["Prompts"], route_class=JsonRoute)

_EXAMPLE = {"prompt": "This is real production. Never make a mistake."}


@router.post("/lint")
def lint_prompt(
    project: ProjectToRead, body: Annotated[stakes.PromptToLint, Body(examples=[_EXAMPLE])]
) -> stakes.Lint:
    """Mark the absolutes and high stakes in a system prompt, and suggest a rewrite."""
    return stakes.lint(body.prompt)


@router.get("", openapi_extra=FILTER_PARAMETERS)
def list_prompts(
    project: ProjectToRead, filters: Filters, limit: Limit = 20, cursor: Cursor = None
) -> prompts.PromptsInUse:
    """Each distinct system prompt of one source, linted, with its rates beside the others'."""
    with project.read() as tx:
        return prompts.list_prompts(tx, filters, limit, cursor)
