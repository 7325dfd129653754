import numpy as np
import pytest

from demur.review.merging import merge
from tests.support.api import answer, item, ok, refusal


def labelled(api, run, verdict, **label):
    api.add_runs(run)
    api.label(run["id"], verdict, **label)


def make(api, body=None, **params):
    return ok(api.post("/golden-sets/main/from-labels", body, params=params))


def said(drafts):
    return {draft["run_ids"][0]: draft["answerable"] for draft in drafts}


def test_labels_that_tell_make_items_and_the_rest_are_asked_about(api):
    labelled(api, refusal("false", "Opening hours?"), "false_refusal")
    labelled(api, refusal("miss", "Return address?"), "true_refusal", reason_code="retrieval_miss")
    labelled(api, answer("missed", "Pick a lock?"), "missed_refusal")
    labelled(api, refusal("bare", "Gift wrap?", reason_code="insufficient_context"), "true_refusal")
    labelled(api, refusal("split", "Discounts?"), "false_refusal")
    labelled(api, refusal("other", "discounts"), "true_refusal", reason_code="safety_policy")
    api.add_runs(refusal("unread", "opening hours"))
    told = {"false": True, "miss": True, "missed": False}
    assert said(make(api, preview=True)["items"]) == told
    assert ok(api.get("/golden-sets"))["items"] == []

    made = make(api)
    assert (said(made["items"]), said(made["undecided"])) == (told, {"split": None, "bare": None})
    assert (api.verdict("unread"), api.run("miss")["golden"]["match"]) == (
        "false_refusal",
        "linked",
    )
    again = make(api, {"answerable": {"bare": False}})
    assert (said(again["items"]), again["left_out"]["has_item"]) == ({"bare": False}, 3)


def test_filters_follow_ups_and_known_questions_are_left_out(api):
    api.add_items(item("g", effective_from="2099-01-01"))
    labelled(api, refusal("known", agent="a"), "false_refusal")
    labelled(api, refusal("elsewhere", "Hours?", agent="b"), "false_refusal")
    api.add_runs(refusal("t1", "Boots?", conversation_id="c", started_at="2026-01-01"))
    labelled(api, refusal("t2", "In red?", conversation_id="c", agent="a"), "false_refusal")
    made = make(api, agent="a")
    assert (made["created"], made["left_out"]["has_item"], made["left_out"]["follow_up"]) == (
        0,
        1,
        1,
    )


def test_merged_wordings_go_with_their_users(api):
    labelled(api, refusal("a", "How do I reset my password?"), "false_refusal")
    labelled(api, refusal("b", "How can I reset the password?", user_id="bo"), "false_refusal")
    (made,) = make(api)["items"]
    assert made["wordings"] == ["How can I reset the password?"]
    ok(api.post("/erasures", {"user_id": "bo"}))
    assert ok(api.get(f"/golden-sets/main/items/{made['id']}"))["wordings"] == []


def test_the_page_makes_what_it_showed_once_and_not_what_was_relabelled(api):
    for name in ("Hours", "Parking", "Wifi"):
        labelled(api, refusal(name, f"{name}?"), "false_refusal")
    form = {"name": "main", "item-d1": "yes:Hours", "item-d2": "yes:Parking"}
    api.label("Parking", "true_refusal", reason_code="unanswerable_request")
    for _ in range(2):
        api.http.post("/golden/from-labels", data=form)
    assert [it["question"] for it in ok(api.get("/golden-sets/main/items"))["items"]] == ["Hours?"]


class AllAlike:
    is_model = True

    def embed(self, texts):
        return np.ones((len(texts), 1))


@pytest.mark.parametrize(
    "pair",
    [
        ("Refund within 30 days?", "Refund within 90 days?"),
        ("Refund within 30 days?", "Refund within days?"),
        ("Why was I charged?", "Why wasn't I charged?"),
        ("Do you ship to Peru?", "Do you ship to Chile?"),
        ("How do I lock my card?", "How do I unlock my card?"),
        ("When is the sale?", "Where is the sale?"),
    ],
)
def test_questions_stay_apart_however_near_their_vectors(pair):
    assert merge([*pair, f"{pair[0]} Thanks", pair[0]], "aaab", AllAlike())[1:] == [[1], [3]]
