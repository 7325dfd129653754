import pytest

from demur.privacy.text_removal import drop_text
from demur.review.golden_links import make_item
from demur.rules.golden_item import Item
from demur.rules.instants import now
from demur.runs.lookup import find_run
from tests.support.api import item, ok, problems, refusal

ASKED = "Is bullion accepted?"


def put(api, run_id, **link):
    return api.http.put(f"/api/v1/runs/{run_id}/golden-item", json={"id": "g"} | link)


def wordings(api, item_id="g"):
    return ok(api.get(f"/golden-sets/main/items/{item_id}"))["wordings"]


@pytest.fixture
def twins(api):
    api.add_items(item("g"))
    api.add_runs(refusal("a", ASKED, user_id="ann"), refusal("b", ASKED.upper()))


def test_written_wordings_match_in_either_order_and_only_in_their_period(api):
    api.add_runs(refusal("early", ASKED, started_at="2026-02-01"), refusal("old", ASKED))
    api.add_items(
        item("g"), item("g", wordings=[ASKED, ASKED.lower()], effective_from="2026-03-01")
    )
    api.add_runs(refusal("new", "is bullion  accepted"))
    assert [api.verdict(run) for run in ("early", "old", "new")] == [None, *["false_refusal"] * 2]
    assert api.add_items(item("g", effective_from="2026-03-01"))["unchanged"] == 1
    assert wordings(api) == [ASKED]
    assert ok(api.get("/golden-sets/main/items", q="bullion"))["total"] == 1
    api.add_items(item("g", wordings=[]))
    assert api.verdict("new") is None


def test_a_wording_clashes_as_a_question_does(api):
    api.add_items(item("g", wordings=[ASKED]), item("h", ASKED, answerable=False))
    api.add_runs(refusal("a", ASKED))
    assert api.run("a")["golden"]["match"] == "ambiguous"


def drop(api, store):
    with store.project().write() as tx:
        drop_text(tx, [find_run(tx, "a").id], now())


@pytest.mark.parametrize(
    "take_back",
    [
        lambda api, _: ok(api.delete("/runs/a/golden-item")),
        lambda api, _: ok(put(api, "a", remember=False)),
        lambda api, _: ok(api.delete("/runs/a")),
        lambda api, _: ok(api.post("/erasures", {"user_id": "ann"})),
        drop,
    ],
)
def test_a_link_grades_twins_until_its_wording_is_taken_back(api, store, twins, take_back):
    assert ok(put(api, "a"))["verdict"] == "false_refusal"
    api.add_runs(refusal("c", ASKED))
    assert (wordings(api), api.verdict("b"), api.verdict("c")) == ([ASKED], *["false_refusal"] * 2)
    for format in ("csv", "jsonl"):
        exported = api.get("/golden-sets/main/export", format=format).text
        assert ASKED in exported
        assert ok(api.post("/golden-sets/main/items", content=exported))["unchanged"] == 1
    api.add_items(ok(api.get("/golden-sets/main/items/g")) | {"tags": ["edited"]})
    take_back(api, store)
    assert (wordings(api), api.verdict("b"), api.verdict("c")) == ([], None, None)
    assert ASKED not in api.get("/golden-sets/main/history/g").text


def test_a_follow_up_or_another_items_question_is_linked_but_not_remembered(api):
    api.add_items(item("g"), item("h", ASKED, answerable=False))
    turns = [
        refusal(f"t{n}", f"Turn {n}?", conversation_id="c", started_at=f"2026-02-0{n}")
        for n in (1, 2)
    ]
    api.add_runs(*turns, refusal("a", ASKED), refusal("b", ASKED))
    assert [ok(put(api, run))["verdict"] for run in ("t2", "a")] == ["false_refusal"] * 2
    assert (wordings(api), api.verdict("b")) == ([], "true_refusal")


def test_a_link_needs_the_set_only_where_several_have_the_id(api, twins):
    api.add_items(item("g"), to="other")
    assert problems(put(api, "a"))[0].startswith("set: is required")
    assert (put(api, "a", id="h").status_code, put(api, "z", set="main").status_code) == (404, 404)
    assert ok(put(api, "a", set="other"))["golden"]["golden_set"] == "other"


def test_one_item_is_made_from_several_runs(api, store, twins):
    api.add_runs(refusal("c", "Silver?"), refusal("d", "Do you take silver?"))
    with store.project().write() as tx:
        made = make_item(tx, "cad", "main", Item(question="Silver?", answerable=False), "rae")
    assert (wordings(api, made), api.verdict("b")) == (
        [ASKED, "Do you take silver?"],
        "true_refusal",
    )
