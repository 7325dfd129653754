"""Routes for the list of things to fix."""

from typing import Annotated

from fastapi import APIRouter, Body, Path
from pydantic import BaseModel, ConfigDict, Field

from demur.api.parameters import FILTER_PARAMETERS, Filters, Limit
from demur.rules.filters import RunFilters
from demur.topics import edits, ranking
from demur.web.access import ProjectToRead, ProjectToReview
from demur.web.request_body import JsonRoute

router = APIRouter(prefix="/topics", tags=["To fix"], route_class=JsonRoute)

TopicId = Annotated[str, Path(alias="id")]


class Merge(BaseModel):
    model_config = ConfigDict(extra="forbid")

    into: int = Field(description="The topic that remains.")


@router.get("", openapi_extra=FILTER_PARAMETERS)
def list_topics(project: ProjectToRead, filters: Filters, limit: Limit = 100) -> ranking.TopicList:
    """Topics of refusals and causes of findings, by the users affected lately."""
    with project.read() as tx:
        return ranking.list_topics(tx, filters, limit)


@router.get("/{id}", openapi_extra=FILTER_PARAMETERS)
def read_topic(project: ProjectToRead, filters: Filters, topic_id: TopicId) -> ranking.TopicRow:
    """One topic, with its rates before and after its fix."""
    with project.read() as tx:
        return ranking.read_topic(tx, edits.find_topic(tx, topic_id), filters)


@router.patch("/{id}")
def change_topic(
    project: ProjectToReview,
    topic_id: TopicId,
    body: Annotated[edits.TopicChanges, Body(examples=[{"status": "fixed", "note": "Published"}])],
) -> ranking.TopicRow:
    """Rename a topic, ignore it, mark it fixed, or open it again."""
    with project.write() as tx:
        key = edits.change_topic(tx, topic_id, body).id
    return read_topic(project, RunFilters(), str(key))


@router.post("/{id}/merge")
def merge_topic(
    project: ProjectToReview,
    topic_id: TopicId,
    body: Annotated[Merge, Body(examples=[{"into": 2}])],
) -> ranking.TopicRow:
    """Move a topic's refusals into another, to which its id then leads."""
    with project.write() as tx:
        key = edits.merge_topics(tx, topic_id, body.into).id
    return read_topic(project, RunFilters(), str(key))
