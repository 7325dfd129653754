"""Routes for embeddings."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse

from demur.embeddings.backlog import EmbeddingStatus, read_status
from demur.embeddings.encoders import current_encoder
from demur.embeddings.vectors import read_questions
from demur.errors import NotFoundError
from demur.golden.neighbours import similar_items
from demur.runs import lookup
from demur.web.access import CallerName, ProjectToRead
from demur.web.dependencies import CurrentSettings

router = APIRouter(tags=["Embeddings"])


@dataclass(frozen=True)
class ItemSimilarity:
    id: str
    set: str
    similarity: float


@dataclass(frozen=True)
class SimilarItems:
    items: list[ItemSimilarity]


@router.get("/embeddings")
def read_embeddings(project: ProjectToRead, settings: CurrentSettings) -> EmbeddingStatus:
    """The embedding model, whether it is in use, and how many questions wait for it."""
    with project.read() as tx:
        return read_status(tx, settings)


@router.get("/runs/{id:text}/similar-items", response_model=SimilarItems)
def list_similar_items(
    project: ProjectToRead,
    settings: CurrentSettings,
    viewer: CallerName,
    id: str,
    limit: Annotated[int, Query(ge=1, le=100)] = 3,
) -> SimilarItems | JSONResponse:
    """The golden items most like the run's question, best first. They decide no verdict."""
    with project.read() as tx:
        # An id may hold a slash, and a run whose own id ends like this path must stay readable.
        with suppress(NotFoundError):
            run = lookup.read_run(tx, f"{id}/similar-items", viewer)
            return JSONResponse(jsonable_encoder(run))
        key = lookup.find_run(tx, id).id
        question = read_questions(tx, [key]).get(key, "")
        found = similar_items(tx, current_encoder(settings), question, limit, key, only_close=False)
    return SimilarItems([ItemSimilarity(s.item.id, s.item.golden_set, s.similarity) for s in found])
