"""The route for the digest."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.digest.contents import read_digest
from demur.digest.formats import as_markdown
from demur.rules.instants import parse_zone
from demur.web.access import ProjectToRead
from demur.web.dependencies import CurrentSettings

router = APIRouter(tags=["Figures"])


class MarkdownResponse(PlainTextResponse):
    media_type = "text/markdown"


@router.get("/digest", response_class=MarkdownResponse, openapi_extra=FILTER_PARAMETERS)
def write_digest(
    request: Request,
    project: ProjectToRead,
    filters: Filters,
    settings: CurrentSettings,
    tz: str = "UTC",
) -> MarkdownResponse:
    """Health and its change, the top things to fix, and what the last fixes did, in Markdown."""
    with project.read() as tx:
        digest = read_digest(tx, filters, parse_zone(tz))
    address = settings.address(*request.scope["server"])
    headers = {"Content-Disposition": 'inline; filename="digest.md"'}
    return MarkdownResponse(as_markdown(digest, address), headers=headers)
