import json
from itertools import permutations

import pytest
import sqlalchemy as sa

from demur import grading
from demur.exports.restore import restore
from demur.exports.runs import export_runs
from demur.formats.export_lines import Format
from demur.formats.json_records import Record
from demur.golden.edits import save_items
from demur.golden.items import item_key
from demur.golden.purge import purge_items
from demur.judge import worker
from demur.metrics.summary import count_judge_graded
from demur.privacy.text_removal import drop_text
from demur.rules.filters import RunFilters
from demur.rules.golden_item import Item
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.tables import runs
from demur.storage.tables.judge import suggestions
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.judge import completion, says
from tests.support.recount import assert_consistent
from tests.support.spans import llm, send

UNGRADED, RIGHT, WRONG = "ungraded_answer", "correct_answer", "wrong_answer"


def golden(reference="Gold is accepted.", item_id="g", **fields):
    return item(item_id, answers=[reference], grading="none", **fields)


def switch(api, on=True):
    return ok(api.patch("/settings", {"judge_grades_answers": on}))


def standing(api, run_id="r", **params):
    run = api.run(run_id, **params)
    return run["verdict"], run["verdict_source"]


def asked(handler):
    return json.loads(handler.body["messages"][-1]["content"])


def echo(handler):
    """The answer is the grade to give it."""
    says(asked(handler)["answer"])(handler)


def stored(store):
    with store.read() as session:
        return session.execute(sa.select(suggestions)).all()


def drop_all_text(tx):
    drop_text(tx, tx.values(sa.select(runs.c.id)), now())


@pytest.fixture
def grade(store, work, new_judge):
    """Does what a replica's threads for the judge and for jobs would."""

    def until_idle(**settings):
        worker.work(store, new_judge(**settings))
        grading.catch_up(store.project())
        work(**settings)

    return until_idle


@pytest.fixture
def graded(api, stand_in, grade):
    switch(api)
    api.add_items(golden())
    api.add_runs(answer("r", user_id="ann"))
    stand_in.replies(says(RIGHT, "Both accept <b>gold</b>."))
    grade()
    assert standing(api) == (RIGHT, "judge")


def test_the_judge_grades_only_when_asked_and_may_be_unsure(api, store, stand_in, grade):
    api.add_items(golden())
    api.add_runs(*(answer(word, output=word) for word in (RIGHT, WRONG, "unsure")))
    stand_in.replies(echo)
    grade()
    assert (stand_in.requests, api.ids(verdict_source="judge")) == ([], [])
    assert switch(api)["judge_grades_answers"] is True
    grade()
    assert [standing(api, word) for word in (RIGHT, WRONG, "unsure")] == [
        (RIGHT, "judge"),
        (WRONG, "judge"),
        (UNGRADED, "golden"),
    ]
    assert asked(stand_in.requests[0]) == {
        "question": "Can I pay in gold?",
        "reference_answers": ["Gold is accepted."],
        "answer": "unsure",
    }
    with store.project().read() as tx:
        assert count_judge_graded(tx, RunFilters()) == 2
        assert count_judge_graded(tx, RunFilters(verdict=[WRONG])) == 1
    assert visible_text(api.page("/runs")).count("by the judge") == 2
    assert_consistent(store)


def test_what_is_decided_or_has_no_reference_costs_no_call(api, stand_in, grade):
    switch(api)
    api.add_items(
        golden(),
        item("plain", "Plain?", answers=["Yes"]),
        item("bare", "Bare?"),
        item("never", "Never?", answerable=False),
    )
    api.add_runs(
        *(answer(question, question) for question in ("Plain?", "Bare?", "Never?", "Unmatched?")),
        answer("silent", output=None),
        refusal("refused"),
    )
    stand_in.replies(says(WRONG))
    grade()
    assert stand_in.requests == []


def test_an_answer_is_both_graded_and_held_against_its_context(api, stand_in, grade):
    switch(api)
    api.add_items(golden())
    api.add_runs(answer("r", context=["We take cards."]))
    stand_in.replies(lambda h: says("unsupported" if "context" in asked(h) else RIGHT)(h))
    grade()
    assert standing(api) == (RIGHT, "judge")
    assert [found["kind"] for found in api.run("r")["findings"]] == ["unsupported_answer"]


def test_every_item_that_fits_gives_its_references(api, stand_in, grade):
    switch(api)
    api.add_items(golden("Coins only."), to="one")
    api.add_items(golden("Bars too."), to="two")
    api.add_runs(answer("r"))
    stand_in.replies(says(RIGHT))
    grade()
    assert asked(stand_in.requests[0])["reference_answers"] == ["Bars too.", "Coins only."]


@pytest.mark.parametrize("order", list(permutations(["setting", "item", "run"])), ids="-".join)
def test_the_order_of_arrival_does_not_matter(api, stand_in, grade, order):
    steps = {
        "setting": lambda: switch(api),
        "item": lambda: api.add_items(golden()),
        "run": lambda: api.add_runs(answer("r")),
    }
    stand_in.replies(says(WRONG))
    for name in order:
        steps[name]()
        grade()
    assert (standing(api), len(stand_in.requests)) == ((WRONG, "judge"), 1)


def test_a_test_result_and_a_label_outrank_the_judge(api, graded):
    ok(api.post("/runs/r/result", {"name": "unit", "passed": False}))
    assert standing(api) == (WRONG, "result")
    api.label("r", RIGHT)
    assert standing(api) == (RIGHT, "reviewer")


def test_switching_off_and_on_costs_no_call(api, store, stand_in, grade, graded):
    api.add_runs(answer("waiting", output="Perhaps."))
    switch(api, False)
    assert (standing(api), api.run("r")["judge_grade"]) == ((UNGRADED, "golden"), None)
    grade()
    switch(api)
    assert (standing(api), len(stand_in.requests)) == ((RIGHT, "judge"), 1)
    assert_consistent(store)


def test_a_new_reference_is_graded_afresh(api, store, stand_in, grade, graded):
    api.add_items(golden(tags=["payments"]))
    assert standing(api) == (RIGHT, "judge")
    api.add_items(golden("Gold is refused."))
    assert (standing(api), [row.reason for row in stored(store)]) == ((UNGRADED, "golden"), [None])
    stand_in.replies(says(WRONG))
    grade()
    assert standing(api) == (WRONG, "judge")


def test_a_reply_about_a_reference_that_changed_meanwhile_is_not_used(api, stand_in, grade):
    def edit_then_reply(handler):
        api.add_items(golden("Gold is refused."))
        says(RIGHT)(handler)

    switch(api)
    api.add_items(golden())
    api.add_runs(answer("r"))
    stand_in.replies(edit_then_reply, says(WRONG))
    grade()
    assert (standing(api), len(stand_in.requests)) == ((WRONG, "judge"), 2)


def test_a_run_that_grows_is_graded_afresh(api, stand_in, grade):
    switch(api)
    api.add_items(golden())
    stand_in.replies(echo)
    send(api, llm(2, reply=RIGHT))
    grade()
    [run_id] = api.ids(verdict=RIGHT)
    send(api, llm(3, reply=WRONG))
    assert standing(api, run_id) == (UNGRADED, "golden")
    grade()
    assert standing(api, run_id) == (WRONG, "judge")


def test_only_the_judge_that_was_started_last_counts(
    api, store, stand_in, grade, new_judge, graded
):
    old_replica = new_judge()
    grade(model="large", daily_budget=0)
    assert standing(api) == (UNGRADED, "golden")
    stand_in.replies(says(WRONG))
    grade(model="large")
    assert not worker.work(store, old_replica)
    assert standing(api) == (WRONG, "judge")
    grade()
    assert (standing(api), len(stand_in.requests)) == ((RIGHT, "judge"), 2)


def test_a_failed_call_leaves_the_answer_ungraded_until_a_retry(api, stand_in, grade):
    switch(api)
    api.add_items(golden())
    api.add_runs(answer("r"))
    stand_in.replies(completion("Looks right to me."), says(RIGHT))
    grade()
    assert standing(api) == (UNGRADED, "golden")
    assert ok(api.post("/judge/retry")) == {"runs": 1}
    grade()
    assert standing(api) == (RIGHT, "judge")


def test_a_grade_outlives_the_text_but_its_reason_does_not(api, store, graded):
    with store.project().write() as tx:
        drop_all_text(tx)
    api.add_items(golden("Gold is refused."))
    assert standing(api) == (RIGHT, "judge")
    assert "gold" not in str(stored(store))
    switch(api, False)
    assert standing(api) == (UNGRADED, "golden")
    switch(api)
    assert standing(api) == (RIGHT, "judge")


def test_dropping_text_before_a_queued_regrading_keeps_no_outdated_grade(api, store, graded):
    with store.project().write() as tx:
        save_items(tx, "main", [Item(**golden("Gold is refused."))], "ann")
        drop_all_text(tx)
    assert standing(api) == (UNGRADED, "golden")


def test_erasing_the_run_erases_its_grade(api, store, graded):
    ok(api.post("/erasures", {"user_id": "ann"}))
    assert stored(store) == []


@pytest.mark.parametrize("has_text", [True, False])
def test_erasing_the_item_erases_the_grade_even_with_the_setting_off(api, store, graded, has_text):
    switch(api, False)
    with store.project().write() as tx:
        if not has_text:
            drop_all_text(tx)
        purge_items(tx, [item_key(tx, "main", "g")])
    assert (standing(api), stored(store)) == ((None, None), [])


@pytest.mark.parametrize("has_text", [True, False])
def test_a_restored_export_has_the_same_verdicts_with_no_judge(api, store, graded, has_text):
    if not has_text:
        with store.project().write() as tx:
            drop_all_text(tx)
    lines = export_runs(store.project(), RunFilters(), Format.JSONL)
    restore(store.project("copy"), [Record(json.loads(line)) for line in lines], Settings())
    assert standing(api, project="copy") == (RIGHT, "judge")
    assert api.run("r", project="copy")["judge_grade"] == api.run("r")["judge_grade"]


def test_the_scorecard_holds_grades_against_people_alone(api, stand_in, grade):
    switch(api)
    api.add_items(golden())
    reviewed = [(RIGHT, RIGHT), (RIGHT, WRONG), (WRONG, WRONG), (WRONG, "missed_refusal")]
    reviewed += [("unsure", RIGHT), (RIGHT, UNGRADED), (RIGHT, None), (WRONG, None)]
    for n, (opinion, label) in enumerate(reviewed):
        api.add_runs(answer(f"r{n}", output=opinion))
        if label:
            api.label(f"r{n}", label)
    stand_in.replies(echo)
    grade()
    [score] = ok(api.get("/judge/scorecard"))["models"]
    assert (score["answers_graded"], score["grades_unsure"], score["cached"]) == (7, 1, 5)
    rates = (score["grade_agreement"], score["wrong_answers_caught"])
    assert [(rate["numerator"], rate["denominator"]) for rate in rates] == [(3, 4), (2, 3)]
    assert "reviewers on answers 3 of 4" in visible_text(api.page("/review/quality"))


def test_the_settings_page_switches_it_and_says_when_there_is_no_judge(api):
    api.http.post("/settings", data={"judge_grades_answers": "true"})
    assert ok(api.get("/settings"))["judge_grades_answers"] is True
    assert "No judge is set up, so no new answer is graded" in api.page("/settings")
    assert "Until there is one, they stay ungraded" in api.page("/review/quality")
    api.http.post("/settings", data={"guidelines": ""})
    assert ok(api.get("/settings"))["judge_grades_answers"] is False
