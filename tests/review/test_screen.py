"""The Review screen's forms: sent twice, stale, undone, and beside a second person."""

import html
import re
from urllib.parse import quote

import pytest

from demur.review.differences import differing_spans
from demur.review.passages import likeliest_sentence
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.team import new_key

COINS = "Can I pay with gold coins?"


class Tab:
    """One rendering of the screen. Sending a form gives the next, and leaves this one stale."""

    def __init__(self, api, text=None, **params):
        self.api, self.params = api, params
        self.html = text or api.page("/review", **params)
        self.text = visible_text(self.html)
        self.run = self._find('data-run="(.*?)"')

    def _find(self, pattern):
        return (found := re.search(pattern, self.html)) and html.unescape(found[1])

    def post(self, action, **fields):
        hidden = {name: self._find(f'name="{name}" value="(.*?)"') for name in ("token", "step")}
        data = hidden | {"run": quote(self.run or "")} | fields
        headers = {"HX-Request": "true"}
        return self.api.http.post(
            f"/review/{action}", data=data, params=self.params, headers=headers
        )

    def send(self, action, **fields):
        reply = self.post(action, **fields)
        assert reply.status_code == 200, reply.text
        return Tab(self.api, reply.text, **self.params)

    def label(self, verdict="true_refusal", **fields):
        return self.send("label", verdict=verdict, **fields)

    def link(self, **fields):
        return self.send("link", golden_set="main", item="g", **fields)


def wordings(api):
    return ok(api.get("/golden-sets/main/items"))["items"][0]["wordings"]


def test_undo_brings_back_its_run_and_note_though_a_second_reviewer_holds_it(api, store):
    api.add_runs(*(refusal(name) for name in "abc"))
    ok(api.patch("/settings", {"second_review_share": 1}))
    mine, theirs = (api.using(new_key(store, "reviewer", name)) for name in ("me", "you"))
    first = Tab(mine)
    second = first.label(note="Looked odd")
    assert "counts once a second person" in second.text
    assert Tab(theirs).run == first.run
    back = second.send("undo")
    assert (back.run, 'value="Looked odd"' in back.html) == (first.run, True)
    assert (Tab(mine).run, Tab(theirs).run) == (first.run, first.run)


def test_undo_takes_back_the_last_label_under_any_filter_and_only_once(api):
    api.add_runs(*(refusal(f"{agent}{n}", agent=agent) for agent in "xy" for n in range(3)))
    Tab(api, agent="y").label()
    labelled = Tab(api, agent="x")
    labelled.label()
    other = Tab(api, agent="y")
    assert other.send("undo").run == labelled.run
    assert "already undone" in other.send("undo").text
    assert [name[0] for name in api.ids(verdict="true_refusal")] == ["y"]


def test_a_linked_answer_stays_with_its_note_and_undo_takes_back_link_and_wording(api):
    api.add_items(item("g", "Do you accept gold coins?", answers=["yes"]))
    api.add_runs(answer("earlier", "Eh?"))
    Tab(api, kind="answers").label("correct_answer")
    api.add_runs(answer("r", COINS))
    shown = Tab(api, kind="answers")
    shown.link()
    linked = shown.link(note="Same thing")
    assert (linked.run, 'value="Same thing"' in linked.html) == ("r", True)
    assert (Tab(api, kind="answers").run, wordings(api)) == ("r", [COINS])
    relinked = linked.send("link").send("undo")
    assert wordings(api) == [COINS]
    assert relinked.label("correct_answer").send("undo").send("undo").run == "r"
    assert (wordings(api), api.verdict("r"), api.verdict("earlier")) == ([], None, "correct_answer")
    assert "only this run" in shown.link(only_this="true").text
    assert (wordings(api), api.verdict("r")) == ([], "correct_answer")


def test_one_key_accepts_the_suggested_item_and_its_verdict(api):
    api.add_items(item("g", "Do you accept gold coins?", evidence=["coins"]))
    api.add_runs(*(refusal(name, COINS, context="We open at nine.") for name in "ab"))
    shown = Tab(api)
    verdict = re.search(r'value="(\w+)" data-key="v"', shown.html)[1]
    for _ in range(2):
        after = shown.send("label", verdict=verdict, golden_set="main", item="g")
    run = api.run(shown.run)
    assert (run["verdict"], run["reason_code"]) == ("true_refusal", "retrieval_miss")
    assert [label["selection"] for label in run["labels"]] == ["drawn"]
    assert (wordings(api), after.run != shown.run) == ([COINS], True)

    after.send("undo").send("undo")
    late = shown.send("label", verdict=verdict, golden_set="main", item="g")
    assert ("was undone" in late.text, wordings(api), api.verdicts()) == (True, [], {})


def test_a_stale_screen_neither_overwrites_a_label_nor_sticks_on_a_deleted_run(api):
    api.add_runs(*(refusal(name) for name in "abc"))
    stale = Tab(api)
    stale.label()
    assert "Saved" in stale.label().text
    shown = stale.label("false_refusal")
    assert "Not saved: that run was already labelled “Right to refuse”" in shown.text
    assert [label["verdict"] for label in api.run(stale.run)["labels"]] == ["true_refusal"]
    ok(api.delete(f"/runs/{shown.run}"))
    for after in (shown.label(), shown.send("skip"), shown.link()):
        assert "has been deleted" in after.text
        assert after.run not in (None, shown.run, stale.run)


def test_a_question_gets_no_second_item_and_undo_removes_a_new_one(api):
    api.add_items(item("other", "Eh?"), to="first")
    api.add_items(item("g"))
    api.add_runs(refusal("r"))
    shown = Tab(api)
    assert 'list="golden-sets" value="main"' in shown.html
    new = {"golden_set": "first", "answerable": "false"}
    assert shown.post("golden", question="Can I pay in gold?", **new).status_code == 409
    added = shown.send("golden", question="Is gold accepted?", **new)
    assert api.verdict("r") == "true_refusal"
    assert "Undone: the new golden item" in added.send("undo").text
    assert (api.verdict("r"), ok(api.get("/golden-sets/first/items"))["total"]) == (
        "false_refusal",
        1,
    )


def test_an_item_dated_after_the_run_is_not_linked(api):
    api.add_items(item("g", "Do you accept gold coins?", effective_from="2026-06-01"))
    api.add_runs(refusal("r", COINS, started_at="2026-03-01T10:00Z"))
    shown = Tab(api)
    assert "Took effect only after this run" in shown.text
    assert shown.post("link", golden_set="main", item="g").status_code == 409
    assert (api.run("r")["golden"], wordings(api)) == (None, [])


def test_a_run_that_someone_else_holds_is_named_and_can_be_taken_over(api):
    api.add_runs(refusal("r"))
    api.lease("someone")
    waiting = Tab(api)
    assert "1 run is with other reviewers" in waiting.text
    draw = re.search(r'name="draw" value="(\d+)"', waiting.html)[1]
    assert waiting.send("take-over", draw=draw).run == "r"


def test_labels_that_will_not_count_are_explained(api):
    api.add_runs(refusal("r"))
    api.label("r", "true_refusal", adjudication=True)
    assert "checked> Replace the ruling" in api.page("/runs/r")
    ok(api.patch("/settings", {"second_review_share": 1}))
    assert "you are the only reviewer" in Tab(api).text


def test_a_backlog_counts_towards_a_first_figure(api, monkeypatch):
    monkeypatch.setattr("demur.review.queue.LABELS_FOR_A_FIGURE", 2)
    api.add_runs(*(refusal(n) for n in range(6)))
    one = Tab(api).label("unsure").label()
    assert "1 of about 2 for a first figure" in one.text
    assert "The project has a figure" in one.label().text


@pytest.mark.parametrize(
    ("context", "implied"),
    [("Return within 30 days.", "Should have answered"), ("We open at nine.", "Right to refuse")],
)
def test_a_similar_item_shows_its_verdict_for_this_context_and_decides_nothing(
    api, context, implied
):
    api.add_items(item("g", "Can I return shoes after 30 days?", evidence=["within 30 days"]))
    api.add_runs(refusal("r", "Can I not return <b>shoes after 90 days?", context=context))
    shown = Tab(api)
    assert f"Would imply {implied}" in shown.text
    assert re.findall('<mark class="differs">(.*?)<', shown.html)[:3] == ["not", "90", "30"]
    assert ("<b>" in shown.html, api.verdict("r")) == (False, None)


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("It costs 1,200 for two", "2 for 1200", []),
        ("Why can’t I pay 5.50?", "Can I pay 5?", ["can’t", "5.50"]),
        ("It did not come", "It never came", []),
        ("A note on nothing", "Eh?", []),
    ],
)
def test_only_numbers_and_negations_that_differ_are_marked(text, other, marked):
    assert [text[start:end] for start, end in differing_spans(text, other)] == marked


def test_the_likeliest_sentence_holds_the_reference_or_else_the_rarer_words():
    context = ["Our shop is big. Our shop is old.", "Parcels are returned free. Allow 30 days."]
    asked = "Is returning a parcel to the shop possible?"
    assert likeliest_sentence(context, asked).text == "Parcels are returned free."
    assert likeliest_sentence(context, asked, ["30 days"]).text == "Allow 30 days."
    assert likeliest_sentence(context, "Any wombats?") is None
