"""A golden item's many verdicts must not drown out the causes that reviewers gave."""

from tests.support.api import item, ok, refusal
from tests.support.fixes import place
from tests.support.html import visible_text

PASSCODE = "I forgot my passcode"


def refuse(api, **expected):
    api.add_items(item("g", PASSCODE, **expected))
    api.add_runs(*(refusal(f"r{n}", PASSCODE, context=["Fees are low."]) for n in range(20)))
    place(api)


def row_after_labelling(api, count, cause=None):
    for n in range(count):
        api.label(f"r{n}", "true_refusal", reason_code=cause)
    [row] = ok(api.get("/topics"))["items"]
    return row


def test_what_may_be_a_retrieval_miss_does_not_ask_for_a_looser_prompt(api):
    refuse(api)
    assert "20 refusals counted as wrong" in visible_text(api.page("/"))
    row = row_after_labelling(api, 0)
    assert row["action"] == "review"
    assert "20 refusals matched an answerable golden item" in row["advice"]
    row = row_after_labelling(api, 3, "retrieval_miss")
    assert row["action"] == "mend_retrieval"
    assert "In 3 of 3 judged refusals with a known cause" in row["advice"]
    assert "What came back most: “Fees are low" in row["advice"]


def test_an_answer_that_was_shown_still_asks_for_a_looser_prompt(api):
    refuse(api, evidence=["Fees are low"])
    assert row_after_labelling(api, 0)["action"] == "loosen_prompt"
    assert "counted as wrong" not in visible_text(api.page("/"))


def test_right_refusals_with_no_cause_do_not_hide_a_missing_article(api):
    refuse(api, answerable=False)
    assert row_after_labelling(api, 0)["action"] == "give_cause"
    assert row_after_labelling(api, 3, "insufficient_context")["action"] == "write_article"


def test_the_reviewer_is_told_what_to_say_where_no_article_exists(api):
    api.add_runs(refusal("a"), refusal("b", PASSCODE))
    api.label("a", "true_refusal")
    assert "If no such article exists yet" in visible_text(api.page("/golden/from-labels"))
