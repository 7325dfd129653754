"""The background work and similar items, with a scripted endpoint for a model."""

import pytest
import sqlalchemy as sa

from demur.embeddings.encoders import SHARED_WORDS, load_encoder, model_loader
from demur.embeddings.priority import LowPriority
from demur.embeddings.worker import EmbeddingTask
from demur.golden.neighbours import best_items
from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.tables.embeddings import item_vectors, run_vectors
from tests.support.api import answer, item, ok, refusal
from tests.support.fixes import place
from tests.support.judge import raw


def similar(api, run_id, **params):
    return [each["id"] for each in ok(api.get(f"/runs/{run_id}/similar-items", **params))["items"]]


def stored(store, table):
    with store.read() as session:
        return session.scalars(sa.select(table.c.model)).all()


def test_items_are_found_by_question_or_wording_each_once_and_decide_nothing(api, embed, endpoint):
    api.add_items(
        item("post", "Do you ship abroad?"),
        item("back", "Can I return it?", wordings=["I need a refund", "refund me"]),
    )
    api.add_runs(refusal("r", "Where is my money?"), answer("a", "An answer's question"))

    assert embed() == {"model": "first", "ready": True, "waiting": 0, "problem": None}
    found = ok(api.get("/runs/r/similar-items"))["items"]
    assert found[0] == {"id": "back", "set": "main", "similarity": pytest.approx(1, abs=0.002)}
    assert (similar(api, "r"), similar(api, "r", limit=1)) == (["back", "post"], ["back"])
    assert api.verdict("r") is None
    assert "An answer's question" not in str([each.body for each in endpoint.requests])
    assert endpoint.requests[0].headers["Authorization"] == "Bearer k"


def test_topics_and_suggestions_share_a_questions_vector(api, embed, endpoint):
    api.add_runs(refusal("early", "Where is my money?"))
    embed()
    api.add_runs(refusal("late", "Do you ship abroad?"))
    place(api)
    assert embed()["waiting"] == 0
    sent = [text for each in endpoint.requests for text in each.body["input"]]
    assert (sent.count("Where is my money?"), sent.count("Do you ship abroad?")) == (1, 1)
    assert len(ok(api.get("/topics"))["items"]) == 2


def test_edits_and_deletions_of_items_are_followed(api, embed, store):
    api.add_items(item("a", "A refund?"), item("b", "Do you ship?"), item("c", "My password?"))
    api.add_runs(refusal("r", "Where is my money?"))
    embed()
    assert similar(api, "r")[0] == "a"

    ok(api.delete("/golden-sets/main/items/a"))
    assert "a" not in similar(api, "r")
    api.add_items(item("c", "Is there a refund?"))
    embed()
    assert similar(api, "r") == ["c", "b"]
    assert len(stored(store, item_vectors)) == 2


def test_a_change_of_model_starts_over(api, embed, store):
    api.add_items(item("a", "A refund?"))
    api.add_runs(refusal("r", "Where is my money?"))
    embed()
    embed("second")
    assert stored(store, run_vectors) == stored(store, item_vectors)
    assert [name.split()[0] for name in stored(store, run_vectors)] == ["second"]


def test_erasure_and_retention_take_the_vectors_at_once(api, embed, store):
    api.add_items(item("a", "A refund?"))
    api.add_runs(refusal("old", "Do you deliver?"), refusal("r", "My money?", user_id="u"))
    ok(api.http.put("/api/v1/runs/r/golden-item", json={"id": "a"}))
    embed()
    assert (len(stored(store, run_vectors)), len(stored(store, item_vectors))) == (2, 2)

    ok(api.post("/erasures", {"user_id": "u"}))
    assert (len(stored(store, run_vectors)), len(stored(store, item_vectors))) == (1, 1)
    with store.project().write() as tx:
        drop_text(tx, tx.values(sa.select(run_vectors.c.run_id)), now())
    assert stored(store, run_vectors) == []
    assert embed()["waiting"] == 0
    assert stored(store, run_vectors) == []


def test_the_work_gives_way_to_a_burst_of_posts(api, store, endpoint):
    loader = model_loader(Settings(embedding_model="first", embedding_url=endpoint.url))
    task = LowPriority(store, EmbeddingTask(store, loader))
    api.add_runs(answer("first"))
    assert not task()
    api.add_runs(*(refusal(n) for n in range(101)))
    assert (task(), endpoint.requests) == (False, [])
    assert task()


def test_a_text_that_the_endpoint_rejects_holds_up_no_other(api, embed):
    api.add_items(item("a", "A refund?"))
    api.add_runs(refusal("bad", "poison"), refusal("good", "Where is my money?"))
    assert embed()["waiting"] == 0
    assert (similar(api, "bad"), similar(api, "good")) == ([], ["a"])


@pytest.mark.parametrize(
    ("reply", "problem"),
    [(raw(status=401), "answered 401"), (raw(b'{"data": []}'), "one vector for each text")],
)
def test_a_failing_endpoint_is_explained_and_shared_words_stand_in(
    api, embed, endpoint, reply, problem
):
    endpoint.replies(reply)
    api.add_items(item("a", "How long does a refund take?"))
    api.add_runs(refusal("r", "Will my refund take long?"))
    status = embed()
    assert (status["ready"], status["waiting"]) == (False, 2)
    assert problem in status["problem"]
    assert similar(api, "r") == ["a"]


def test_with_no_model_shared_words_find_wordings(api, store):
    api.add_items(item("a", "Can I return it?", wordings=["How long does a refund take?"]))
    api.add_runs(refusal("r", "Will my refund take long?"), refusal("other", "Any jobs?"))
    status = ok(api.get("/embeddings"))
    assert (status["model"], status["ready"], status["waiting"]) == (None, False, 0)
    assert (similar(api, "r"), similar(api, "other")) == (["a"], [])
    with store.project().read() as tx:
        keys = tx.values(sa.text("SELECT id FROM run ORDER BY id"))
        best = best_items(tx, SHARED_WORDS, keys)
    assert best[keys[0]].similarity > 0.8 > 0.1 > best[keys[1]].similarity


def test_a_run_whose_id_ends_like_the_route_can_still_be_read(api):
    api.add_runs(refusal("a/similar-items"))
    assert api.run("a/similar-items")["id"] == "a/similar-items"
    assert api.get("/runs/nobody/similar-items").status_code == 404


def test_a_folder_without_a_model_is_explained(tmp_path):
    settings = Settings(embedding_model=str(tmp_path))
    assert load_encoder(settings) is SHARED_WORDS
    assert "must hold tokenizer.json" in model_loader(settings).problem
