from tests.support.api import answer, ok, problems, refusal
from tests.support.html import visible_text
from tests.support.team import new_key


def test_feedback_shows_on_the_run_filters_and_is_no_verdict(api):
    api.add_runs(refusal("a/1"), refusal("b"), answer("c"))
    ok(api.post("/runs/a%2F1/feedback", {"rating": "down", "comment": "<b>No help</b>"}))
    ok(api.post("/runs/c/feedback", {"rating": "up"}))
    assert [api.ids(feedback=each) for each in ("down", "up", "none")] == [["a/1"], ["c"], ["b"]]
    assert api.ids(feedback=["up", "none"]) == ["b", "c"]
    assert api.metrics(feedback="down")["runs"] == 1
    assert api.lease(feedback="down") == "a/1"
    assert api.verdicts() == {}
    assert "Thumbs down <b>No help</b>" in visible_text(api.page("/runs/a%2F1"))


def test_the_latest_feedback_stands_and_a_repeat_keeps_its_comment(api):
    api.add_runs(refusal("a"))

    def after(**fields):
        ok(api.post("/runs/a/feedback", fields))
        stored = api.run("a")["feedback"]
        return stored["rating"], stored["comment"]

    assert after(rating="down", comment="No help") == ("down", "No help")
    assert after(rating="down") == ("down", "No help")
    assert after(rating="up") == ("up", None)


def test_an_ingest_key_may_post_feedback_and_its_comment_is_redacted(api, store):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(refusal("a"))
    agent, admin = (api.using(new_key(store, role)) for role in ("ingest", "admin"))
    sent = {"rating": "down", "comment": "Write to jane@example.com"}
    assert ok(agent.post("/runs/a/feedback", sent)) == {"run_id": "a", "rating": "down"}
    assert "jane" not in admin.run("a")["feedback"]["comment"]
    assert agent.post("/runs/b/feedback", sent).status_code == 404
    assert "rating" in problems(agent.post("/runs/a/feedback", {"rating": "meh"}))[0]


def test_a_field_named_feedback_in_a_posted_run_stays_in_its_metadata(api):
    api.add_runs(refusal("a", feedback="great"))
    assert (api.run("a")["feedback"], api.run("a")["metadata"]) == (None, {"feedback": "great"})
