import pytest
import sqlalchemy as sa

from demur.storage.tables.review import results
from tests.support.api import answer, item, ok, problems, refusal, segment
from tests.support.html import visible_text
from tests.support.recount import assert_consistent


def post(api, run_id, passed, name="unit", **fields):
    body = {"passed": passed, "name": name, **fields}
    return ok(api.post(f"/runs/{segment(run_id)}/result", body))


def standing(api, run_id):
    run = api.run(run_id)
    return run["verdict"], run["verdict_source"]


def test_a_result_outranks_the_golden_item_and_yields_to_reviewers(api, store):
    api.add_runs(answer("a/1"))
    post(api, "a/1", False)
    api.add_items(item("g", answers=["Yes"]))
    assert standing(api, "a/1") == ("wrong_answer", "result")
    assert not api.run("a/1")["golden"]["contradicted"]
    label = api.label("a/1", "correct_answer")
    assert standing(api, "a/1") == ("correct_answer", "reviewer")
    ok(api.delete(f"/labels/{label['id']}"))
    assert api.verdicts() == {"wrong_answer": 1}
    assert_consistent(store)


def test_one_failure_makes_an_answer_wrong_until_that_test_passes(api):
    api.add_runs(answer("a"))
    post(api, "a", False, "lint")
    post(api, "a", True, "unit")
    assert api.verdict("a") == "wrong_answer"
    post(api, "a", True, "lint")
    assert (api.verdict("a"), len(api.run("a")["results"])) == ("correct_answer", 2)


def test_a_repeat_changes_nothing(api):
    api.add_runs(answer("a"))
    post(api, "a", True)
    before = api.run("a")
    assert post(api, "a", True) == {"run_id": "a", "name": "unit", "passed": True}
    assert api.run("a") == before


def test_a_result_on_a_refusal_is_shown_and_gives_no_verdict(api):
    api.add_runs(refusal("r"))
    post(api, "r", False)
    assert (api.run("r")["outcome"], api.verdict("r")) == ("refused", None)
    assert "give this run no verdict" in visible_text(api.page("/runs/r"))


def test_detail_is_redacted_cut_shown_as_text_and_deleted_with_its_run(api, store):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(answer("a"))
    post(api, "a", False, detail="log " * 9000 + "<b>ann@example.com</b>\x00")
    assert len(api.run("a")["results"][0]["detail"]) == 20_000
    page = visible_text(api.page("/runs/a"))
    assert "<b>[email]</b>\ufffd" in page
    assert "by a test result" in page
    ok(api.delete("/runs/a"))
    with store.read() as session:
        assert session.execute(sa.select(results)).all() == []


def test_bad_results_are_refused_with_their_cause(api):
    api.add_runs(answer("a"))
    assert api.post("/runs/b/result", {"passed": True, "name": "unit"}).status_code == 404
    for body, field in [({"name": "x", "passed": "no"}, "passed"), ({"passed": True}, "name")]:
        assert field in problems(api.post("/runs/a/result", body))[0]
    assert api.run("a")["results"] == []


def test_in_estimates_a_tested_run_counts_once(api):
    api.add_runs(*(answer(f"a{n}") for n in range(20)))
    drawn = []
    for _ in range(4):
        drawn.append(api.lease(kind="answers"))
        api.label(drawn[-1], "correct_answer")
    for run_id in sorted(set(api.ids()) - set(drawn))[:10]:
        post(api, run_id, False)
    # A reviewer who confirms a result does not make it a run that was hunted down.
    api.label(run_id, "wrong_answer")
    # The four that were drawn speak for the ten untested runs, and not for the ten that failed.
    assert api.metrics()["estimates"]["answer_precision"]["value"] == pytest.approx(0.5)
