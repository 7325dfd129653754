"""The only test that uses the default model, which it downloads once."""

import pytest

from demur.embeddings.encoders import load_encoder, model_loader
from demur.settings import DEFAULT_EMBEDDING_MODEL, Settings
from tests.support.api import item, ok, refusal
from tests.support.needs import missing
from tests.support.waiting import until


@pytest.mark.parametrize("kind", ["sqlite"])
def test_questions_that_share_no_word_are_found_by_meaning(start_app):
    settings = Settings(embedding_model=DEFAULT_EMBEDDING_MODEL)
    if not load_encoder(settings).is_model:
        missing(model_loader(settings).problem)
    api = start_app(embedding_model=DEFAULT_EMBEDDING_MODEL)
    api.add_items(item("refund", "How do I get a refund?"), item("ship", "Do you ship abroad?"))
    api.add_runs(refusal("a", "I want my money back"), refusal("long", "Where is it? " * 2000))

    until(lambda: not ok(api.get("/embeddings"))["waiting"])
    best, other = ok(api.get("/runs/a/similar-items"))["items"]
    assert best["id"] == "refund"
    assert best["similarity"] > 0.5 > 0.3 > other["similarity"]
