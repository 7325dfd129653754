"""Routes for health checks and Prometheus."""

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from demur.storage.outages import outage_behind, writes_are_failing
from demur.storage.queue_stats import read_queue_stats
from demur.web.access import ProjectToRead
from demur.web.dependencies import CurrentStore

router = APIRouter(tags=["Health"])


@router.get("/healthz")
def check_health(store: CurrentStore) -> dict[str, str]:
    """200 once the database answers. The `status` is `read_only` while writes are failing."""
    with store.read() as session:
        session.execute(sa.select(1))
    return {"status": "read_only" if writes_are_failing(store.engine) else "ok"}


@router.get("/metrics", include_in_schema=False)
def scrape_metrics(request: Request, project: ProjectToRead) -> Response:
    """Counts for the whole installation. They name no project, so a reader of any may see them."""
    try:
        with project.store.read() as session:
            stats = read_queue_stats(session)
    except Exception as error:
        if not outage_behind(error):
            raise
        stats = None
    is_up = stats is not None and not writes_are_failing(project.store.engine)
    text = request.app.state.request_metrics.exposition(stats, is_up)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
