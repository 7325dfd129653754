"""A scripted endpoint, for a model that knows three subjects."""

import json
from uuid import uuid4

import pytest

from demur.embeddings.encoders import model_loader
from demur.embeddings.worker import EmbeddingTask
from demur.review.item_opinions import OpinionWriter
from demur.settings import Settings
from tests.support.api import ok
from tests.support.judge import raw, standing_in

SUBJECTS = (("refund", "money"), ("ship", "deliver"), ("password", "login"))


def by_subject(handler):
    texts = handler.body["input"]
    if any("poison" in text for text in texts):
        return raw(status=400)(handler)
    rows = [[sum(word in text for word in words) + 0.1 for words in SUBJECTS] for text in texts]
    data = [{"index": n, "embedding": row} for n, row in enumerate(rows)]
    return raw(json.dumps({"data": data[::-1]}).encode())(handler)


@pytest.fixture
def endpoint():
    with standing_in() as server:
        # A process remembers each address's model, and a port can be given out twice.
        server.url += f"/{uuid4()}"
        server.replies(by_subject)
        yield server


@pytest.fixture
def embed(api, store, endpoint):
    """Makes the endpoint the app's model, and does all the work that is waiting."""
    state = api.http.app.state
    before = state.settings

    def work(model="first"):
        settings = Settings(embedding_model=model, embedding_url=endpoint.url, embedding_key="k")
        state.settings = settings
        task = EmbeddingTask(store, model_loader(settings), OpinionWriter())
        while task():
            pass
        return ok(api.get("/embeddings"))

    yield work
    state.settings = before
