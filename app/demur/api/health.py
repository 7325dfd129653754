"""For load balancers and container health checks."""

import sqlalchemy as sa
from fastapi import APIRouter

from demur.web.dependencies import CurrentStore

router = APIRouter(tags=["Health"])


@router.get("/healthz")
def check_health(store: CurrentStore) -> dict[str, str]:
    """200 once the database answers."""
    with store.read() as session:
        session.execute(sa.select(1))
    return {"status": "ok"}
