import numpy as np

from demur.review.groups import _group
from tests.support.api import item, ok, refusal
from tests.support.html import visible_text

RETURNS = "How long do I have to return shoes?"


def send(api, action, *run_ids, **fields):
    data = fields | {f"run:{name}": "on" for name in run_ids}
    return api.http.post(f"/review/groups/{action}", data=data, headers={"HX-Request": "true"})


def groups(api):
    found = ok(api.get("/queue/groups"))["items"]
    return [(g["item"] and g["item"]["id"], sorted(run["id"] for run in g["runs"])) for g in found]


def add_returns(api):
    api.add_runs(
        refusal("shown", "How long to return my shoes, please?", context="Within 30 days."),
        refusal("not shown", "Return shoes: how long?", context="We open at nine."),
        refusal("other", "Where is my refund?"),
    )


def test_a_group_is_linked_at_one_stroke_and_each_run_is_judged_on_its_own_context(api):
    add_returns(api)
    assert groups(api) == [(None, ["not shown", "shown"])]
    assert "label only these runs" not in api.page("/review/groups")
    api.add_items(item("g", RETURNS, evidence=["30 days"]))
    assert groups(api) == [("g", ["not shown", "shown"])]

    link = {"item_set": "main", "item": "g"}
    assert "Linked 2 runs" in visible_text(send(api, "link", "shown", "not shown", **link).text)
    api.add_runs(refusal("next day", "Return shoes: how long?"))
    verdicts = [api.verdict(name) for name in ("shown", "not shown", "next day")]
    assert verdicts == ["false_refusal", "true_refusal", "false_refusal"]
    for _ in range(2):
        ok(send(api, "undo", "shown", "not shown", **link))
    assert api.verdicts() == {}


def test_a_group_asks_for_evidence_before_its_item_guesses_at_false_refusals(api):
    add_returns(api)
    api.add_items(item("g", RETURNS, answers=["30 days"]))
    page = visible_text(api.page("/review/groups"))
    assert page.count("May be a retrieval miss") == 1
    assert "Linked now, 1 refusal would count as wrong" in page
    api.add_items(item("g", RETURNS, evidence=["30 days"]))
    page = visible_text(api.page("/review/groups"))
    assert "Link them all" in page
    assert "retrieval miss Open" not in page


def test_a_new_item_takes_no_words_from_an_unticked_run_and_undo_removes_it(api):
    add_returns(api)
    offered = {
        "first": "other",
        "offered": "Where is my refund?",
        "question": "Where is my refund?",
    }
    fields = offered | {"answerable": "false", "golden_set": "new"}
    replies = [send(api, "golden", "shown", "not shown", **fields) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 409]
    (made,) = ok(api.get("/golden-sets/new/items"))["items"]
    assert made["question"] == "How long to return my shoes, please?"
    assert (made["wordings"], api.ids(verdict="none")) == (["Return shoes: how long?"], ["other"])
    ok(send(api, "undo", "shown", "not shown", item_set="new", item=made["id"], is_new="true"))
    assert (ok(api.get("/golden-sets/new/items"))["items"], api.verdicts()) == ([], {})


def test_a_repeated_or_stale_form_labels_only_what_still_waits(api):
    api.add_runs(*(refusal(name) for name in "abc"))
    api.label("c", "false_refusal", reviewer="colleague")
    first, again = (send(api, "label", *"abc", verdict="true_refusal") for _ in range(2))
    assert "Left alone: 1 run" in visible_text(first.text)
    assert again.status_code == 409
    assert [len(api.run(name)["labels"]) for name in "abc"] == [1, 1, 1]


def test_a_member_with_other_numbers_is_marked_and_starts_unticked(api):
    asked = "My travel insurance claim from {} was for {} euros: when will the payment arrive?"
    api.add_runs(*(refusal(name, asked.format(2024, 1200)) for name in "ab"))
    api.add_runs(refusal("odd", asked.format(2021, 1000)))
    shown = api.page("/review/groups")
    assert '<mark class="differs">2021</mark>' in shown
    assert (shown.count('name="run:'), shown.count('autocomplete="off" checked')) == (3, 2)


def test_two_questions_on_one_subject_are_parted_but_repeats_part_nothing():
    def at(*degrees):
        angles = np.radians(degrees)
        return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)

    def parts(vectors):
        return sorted(sorted(rows) for _, rows in _group(vectors, {}, by_model=True))

    assert parts(at(0, 10, 40, 50)) == [[0, 1], [2, 3]]
    assert parts(at(0, 0, 40, 40)) == [[0, 1, 2, 3]]
