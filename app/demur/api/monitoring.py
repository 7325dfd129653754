"""The route that Prometheus scrapes."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from demur.storage.outages import outage_behind
from demur.storage.queue_stats import read_queue_stats
from demur.web.access import ProjectToRead

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def scrape_metrics(request: Request, project: ProjectToRead) -> Response:
    """Counts for the whole installation. They name no project, so a reader of any may see them."""
    try:
        with project.store.read() as session:
            vitals = read_queue_stats(session)
    except Exception as error:
        if not outage_behind(error):
            raise
        vitals = None
    text = request.app.state.request_metrics.exposition(vitals)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
