import re

import pytest

from tests.support.api import answer, item, ok, refusal


@pytest.fixture(params=["items first", "runs first"])
def load(request, api):
    """Loads items and runs one at a time, in one order and then in its reverse."""

    def load(items, runs, to="main"):
        steps = [lambda each=each: api.add_items(each, to=to) for each in items]
        steps += [lambda each=each: api.add_runs(each) for each in runs]
        for step in steps if request.param == "items first" else reversed(steps):
            step()

    return load


def test_a_run_matches_by_id_before_it_matches_by_question(api, load):
    load(
        [item("same-words"), item("named", "Something else?", answerable=False)],
        [refusal("by-id", golden_id="named"), refusal("by-text", " can i PAY in gold ")],
    )
    assert (api.verdict("by-id"), api.verdict("by-text")) == ("true_refusal", "false_refusal")
    assert api.run("by-id")["verdict_source"] == "golden"


def test_a_golden_id_supplies_the_question(api, load):
    load([item("g", "Where is Zanzibar?")], [{"id": "r", "golden_id": "g", "status": "refused"}])
    assert (api.run("r")["input"], api.ids(q="zanzibar")) == ("Where is Zanzibar?", ["r"])
    api.add_items(item("g", "Where is Timbuktu?"))
    assert (api.ids(q="zanzibar"), api.ids(q="timbuktu")) == ([], ["r"])


def test_an_unknown_golden_id_does_not_fall_back_to_the_question(api, load):
    load([item("g")], [refusal("r", golden_id="typo")])
    assert (api.verdict("r"), api.run("r")["golden"]["match"]) == (None, "unknown_id")


def test_the_context_tells_apart_items_that_share_a_question(api, load):
    load(
        [item("yes", context="We take gold."), item("no", answerable=False, context="Hours: 9-5")],
        [
            refusal("a", context=["Hi", "we take GOLD."]),
            refusal("b", context="Hours: 9-5"),
            refusal("c"),
        ],
    )
    assert [api.verdict(name) for name in "abc"] == ["false_refusal", "true_refusal", None]
    assert "they disagree" in api.page("/runs/c")


def test_candidates_that_agree_still_grade(api, load):
    load([item("b", answerable=False), item("a", answerable=False)], [refusal("r")])
    assert (api.verdict("r"), api.run("r")["golden"]["id"]) == ("true_refusal", "a")


def test_the_set_settles_ids_that_clash(api, load):
    api.add_items(item("g", answerable=False), to="other")
    load(
        [item("g")], [refusal("a", golden_id="g"), refusal("b", golden_id="g", golden_set="other")]
    )
    assert (api.verdict("a"), api.verdict("b")) == (None, "true_refusal")


def test_a_follow_up_never_matches_by_text(api, load):
    turns = [("user", "Hi"), ("assistant", "Hello"), ("user", "Can I pay in gold?")]
    messages = [{"role": role, "content": text} for role, text in turns]
    load(
        [item("g")],
        [
            refusal("in-messages", messages=messages),
            answer("opening", "Hi", conversation_id="c", started_at="2026-03-01T10:00Z"),
            refusal("later", conversation_id="c", started_at="2026-03-01T10:01Z"),
            refusal("named", messages=messages, golden_id="g"),
        ],
    )
    assert api.ids(verdict="false_refusal") == ["named"]
    ok(api.delete("/runs/opening"))
    assert api.ids(verdict="false_refusal") == ["later", "named"]


def test_the_founding_story(api):
    items = [item(n, f"Question {n}?", evidence=[f"fact {n}"]) for n in range(96)]
    shown = [f"fact {n}" if n < 4 else "something else" for n in range(96)]
    api.add_runs(*(refusal(n, f"Question {n}?", context=[shown[n]]) for n in range(96)))
    api.add_items(*items)
    metrics = api.metrics()
    assert round(metrics["refusal_accuracy"]["value"], 3) == 0.958
    assert (metrics["health"]["status"], metrics["health"]["confident"]) == ("healthy", False)
    assert len(api.ids(reason_code="retrieval_miss")) == 92
    overview = api.page("/")
    assert re.search(r"92 of 96 refusals were right .* \(95.8%, likely 90 to 98\)", overview)
    assert (metrics["health"]["warnings"], "Retrieval is failing" in overview) == (
        ["retrieval"],
        True,
    )


def test_an_items_context_may_begin_and_end_inside_a_word(api, load):
    load(
        [item("yes", context="fundable within thirty day"), item("no", answerable=False)],
        [refusal("a", context="Refundable within thirty days."), refusal("b", context="Thirty")],
    )
    assert [api.run(name)["golden"]["id"] for name in "ab"] == ["yes", "no"]
