"""Routes for knowledge gaps."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.metrics.knowledge_gaps import KnowledgeGaps, find_gaps, write_csv, write_jsonl
from demur.web.access import ProjectToAdminister, ProjectToRead
from demur.web.downloads import download

router = APIRouter(prefix="/knowledge-gaps", tags=["Figures"])


@router.get("", openapi_extra=FILTER_PARAMETERS)
def list_knowledge_gaps(project: ProjectToRead, filters: Filters) -> KnowledgeGaps:
    """True refusals from missing, unretrieved or conflicting context, by topic."""
    with project.read() as tx:
        return find_gaps(tx, filters)


@router.get("/export", response_class=StreamingResponse, openapi_extra=FILTER_PARAMETERS)
def export_knowledge_gaps(
    project: ProjectToAdminister, filters: Filters, format: Literal["csv", "jsonl"] = "jsonl"
) -> StreamingResponse:
    """The same list as a file, a topic a row."""
    with project.read() as tx:
        gaps = find_gaps(tx, filters).items
    return download((write_csv if format == "csv" else write_jsonl)(gaps), "knowledge-gaps", format)
