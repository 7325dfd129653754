"""Routes for embeddings."""

from fastapi import APIRouter

from demur.embeddings.backlog import EmbeddingStatus, read_status
from demur.web.access import ProjectToRead
from demur.web.dependencies import CurrentSettings

router = APIRouter(tags=["Embeddings"])


@router.get("/embeddings")
def read_embeddings(project: ProjectToRead, settings: CurrentSettings) -> EmbeddingStatus:
    """The embedding model, whether it is in use, and how many questions wait for it."""
    with project.read() as tx:
        return read_status(tx, settings)
