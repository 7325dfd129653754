"""The JSON API. Routes validate, call one feature, and return."""

from fastapi import APIRouter

from demur.api import (
    alerts,
    checks,
    compare,
    detection,
    digest,
    embeddings,
    exports,
    golden,
    imports,
    judge,
    knowledge_gaps,
    metrics,
    projects,
    prompts,
    review,
    runs,
    topics,
    verification,
)
from demur.api.errors import ERROR_RESPONSES

PREFIX = "/api/v1"

router = APIRouter(prefix=PREFIX, responses=ERROR_RESPONSES)
for _area in (
    # Before `runs`, where an id takes the whole rest of the path.
    embeddings,
    runs,
    golden,
    review,
    metrics,
    projects,
    detection,
    exports,
    imports,
    checks,
    compare,
    judge,
    prompts,
    topics,
    knowledge_gaps,
    digest,
    alerts,
    verification,
):
    router.include_router(_area.router)
