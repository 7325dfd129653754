"""Adding a fixed topic to a golden set."""

import re

from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text

ASKED, ALSO = "Can I pay in gold bars?", "May I pay with gold bars?"
BEFORE = "2025-03-01T00:00:00Z"


def mark_fixed(api, topics):
    path = f"/fixes/{topics()[0]['id']}"
    assert api.http.post(path, data={"status": "fixed", "fixed_on": "soon"}).status_code == 422
    return path, api.http.post(path, data={"status": "fixed", "fixed_on": "2025-03-02"}).text


def ticked(page):
    return dict.fromkeys(re.findall(r'name="((?:run|item)-\d+)"', page), "on")


def guard(api, path, page, **fields):
    page = api.http.post(f"{path}/golden", data={"set": "main", **ticked(page), **fields}).text
    assert "now guards" in page
    assert not ticked(page)


def test_the_refusals_before_the_fix_stay_unjudged_and_erasure_reaches_the_item(api, topics):
    api.add_runs(refusal("before", ASKED, started_at=BEFORE, user_id="ada"))
    guard(api, *mark_fixed(api, topics))
    api.add_runs(refusal("after", ASKED, eval_id="nightly"))
    assert (api.verdict("before"), api.verdict("after")) == (None, "false_refusal")
    assert ok(api.post("/erasures", {"user_id": "ada"}))["golden_items"] == 1


def test_an_unanswerable_item_becomes_answerable_from_the_fix(api, topics):
    api.add_items(item("g", ASKED, answerable=False, wordings=[ALSO], tags=["pay"]), to="labels")
    api.add_runs(refusal("before", ALSO, started_at=BEFORE), answer("after", ALSO))
    assert api.verdict("after") == "missed_refusal"
    path, page = mark_fixed(api, topics)
    assert "1 golden item still calls this unanswerable" in visible_text(page)
    guard(api, path, page)
    assert (api.verdict("before"), api.verdict("after")) == ("true_refusal", "ungraded_answer")
    [now] = ok(api.get("/golden-sets/labels/items"))["items"]
    assert (now["answerable"], now["wordings"], now["tags"]) == (True, [ALSO], ["pay"])


def test_an_item_with_its_own_context_stays_unanswerable(api, topics):
    api.add_items(item("g", ASKED, answerable=False, context="Fees are low."))
    api.add_runs(refusal("before", ASKED, started_at=BEFORE))
    assert api.verdict("before") == "true_refusal"
    assert not ticked(mark_fixed(api, topics)[1])


def test_a_warning_of_missed_refusals_says_when_outdated_items_cause_it(api, topics):
    api.add_items(item("g", ASKED, answerable=False))
    api.add_runs(refusal("before", ASKED, started_at=BEFORE))
    api.add_runs(*(answer(f"a{n}", ASKED, started_at="2025-03-03T00:00:00Z") for n in range(4)))
    assert "should have been refusals" in visible_text(api.page("/"))
    assert "unanswerable" not in visible_text(api.page("/")) + visible_text(api.page("/digest"))
    path, page = mark_fixed(api, topics)
    assert "so 4 answers count as missed refusals" in visible_text(api.page("/"))
    assert "still call a fixed topic unanswerable" in visible_text(api.page("/digest"))
    guard(api, path, page)
    assert "unanswerable" not in visible_text(api.page("/"))


def test_with_evidence_a_refusal_after_the_fix_is_judged_on_what_it_was_shown(api, topics):
    api.add_items(item("g", ASKED, answerable=False))
    api.add_runs(refusal("old", ASKED, started_at=BEFORE), refusal("new", ALSO, started_at=BEFORE))
    path, page = mark_fixed(api, topics)
    guard(api, path, page, evidence="bullion")
    for question in (ASKED, ALSO):
        api.add_runs(
            refusal(f"shown {question}", question, context="We take bullion."),
            refusal(f"missed {question}", question, context="We open at nine."),
        )
        assert api.verdict(f"shown {question}") == "false_refusal"
        assert api.run(f"missed {question}")["reason_code"] == "retrieval_miss"
