"""The only test that uses the default model, which it downloads once."""

import pytest

from demur.embeddings.encoders import load_encoder, model_loader
from demur.embeddings.vectors import run_vectors
from demur.settings import DEFAULT_EMBEDDING_MODEL, Settings
from tests.support.api import item, refusal
from tests.support.embeddings import wait_for_vectors
from tests.support.needs import missing


@pytest.mark.parametrize("kind", ["sqlite"])
def test_questions_that_share_no_word_are_found_by_meaning(start_app):
    settings = Settings(embedding_model=DEFAULT_EMBEDDING_MODEL)
    if not (encoder := load_encoder(settings)).is_model:
        missing(model_loader(settings).problem)
    api = start_app(embedding_model=DEFAULT_EMBEDDING_MODEL)
    api.add_items(item("refund", "How do I get a refund?"), item("ship", "Do you ship abroad?"))
    api.add_runs(refusal("a", "I want my money back"), refusal("long", "Where is it? " * 2000))

    assert wait_for_vectors(api)["model"] == DEFAULT_EMBEDDING_MODEL
    with api.http.app.state.store.project().read() as tx:
        keys, vectors = run_vectors(tx, encoder, [2, 1, 3])
    assert keys == [2, 1]
    refund, shipping = encoder.embed(["How do I get a refund?", "Do you ship abroad?"]) @ vectors[1]
    assert refund > 0.5 > 0.3 > shipping
