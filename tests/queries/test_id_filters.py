from tests.support.api import ok, refusal
from tests.support.fixes import place, topic_of


def test_runs_are_filtered_by_user_even_where_the_id_was_redacted(api):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(refusal("a", user_id="u1"), refusal("b", user_id="jo@example.com"), refusal("c"))
    assert api.ids(user_id="u1") == ["a"]
    assert api.ids(user_id=["u1", "jo@example.com"]) == ["a", "b"]
    assert api.metrics(user_id="u1")["runs"] == 1
    assert api.lease(user_id="jo@example.com") == "b"


def test_search_finds_a_run_by_its_id_user_or_conversation_and_still_by_its_words(api):
    api.add_runs(
        refusal("run-7", user_id="ann", conversation_id="c/1"),
        refusal("other", "Where is Ann?"),
    )
    assert api.ids(q=" run-7 ") == api.ids(q="c/1") == ["run-7"]
    assert api.ids(q="ann") == ["other", "run-7"]
    assert api.metrics(q="ann")["runs"] == 2
    assert api.ids(q="run-7", outcome="answered") == []


def test_runs_are_filtered_by_topic_and_a_page_names_it(api):
    api.add_runs(refusal("a", "I forgot my passcode"), refusal("b", "Where is my parcel?"))
    place(api)
    topic = topic_of(api, "Where is my parcel?")
    assert (api.ids(topic=topic), api.lease(topic=topic)) == (["b"], "b")
    assert "Topic: Where is my parcel?" in api.page("/runs", topic=topic)
    assert "Topic: seven" in api.page("/runs", topic="seven")
    assert api.ids(topic="7000000") == api.ids(topic="seven") == []
