import html
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.detection.test_languages import TURKISH
from tests.support.api import answer, item, refusal
from tests.support.html import visible_text

SEVERE = "This is real production. Never make a mistake, no exceptions. Lives depend on it."


def chart(page, name):
    return json.loads(html.unescape(re.search(f"id=\"{name}\".*?data-figure='(.*?)'", page)[1]))


def headline(page):
    return visible_text(re.search(r'(?s)<section class="card headline.*?</section>', page)[0])


def advice(page):
    found = re.search(r'(?s)<ol class="causes">.*?</ol>', page)
    return visible_text(found[0]) if found else ""


def refusals(api, day, right=0, wrong=0, **fields):
    """Each of a question of its own, which a golden item judges."""
    names = [f"{day}-{fields.get('agent')}-{n}" for n in range(right + wrong)]
    api.add_items(*(item(name, name, answerable=n >= right) for n, name in enumerate(names)))
    at = f"2026-03-{day:02}T12:00Z"
    api.add_runs(*(refusal(None, name, started_at=at, **fields) for name in names))


def test_it_never_pools_evals_with_live_traffic(api):
    api.add_items(item("g"), item("h", "Other?", answerable=False))
    api.add_runs(refusal("e", eval_id="nightly"))
    assert "Too aggressive: 0 of 1" in visible_text(api.page("/"))
    api.add_runs(refusal("l", "Other?"))
    text = visible_text(api.page("/"))
    assert "Healthy: 1 of 1 refusal was right" in text
    assert "Latest eval 0% Too aggressive" in text


def test_each_count_links_to_exactly_its_runs(api):
    api.add_items(item("g", answers=["yes"]), item("h", "Other?", answerable=False))
    api.add_runs(
        *(refusal(None, context=["no"], reason_code="other") for _ in range(2)),
        *(refusal(None, "Other?", agent="b") for _ in range(3)),
        *(answer(None) for _ in range(4)),
        *(refusal(None, context=[]) for _ in range(5)),
        refusal(None, "Unjudged?"),
        refusal(None, outcome="error"),
        refusal(None, eval_id="nightly"),
    )
    links = re.findall(r'(?s)href="(/runs\?[^"]*)"[^>]*>(.*?)</a>', api.page("/"))
    counted = [
        (url, found)
        for url, text in links
        if (found := re.match(r"(\d+)(?: of (\d+))?(?![\d.%])", visible_text(text)))
    ]
    assert len(counted) > 14
    for address, found in counted:
        opened = re.search(r"<h1>(\d+) run", api.page(html.unescape(address)))[1]
        assert opened in found.groups(), address


def test_the_headline_and_the_advice_are_about_the_present(api):
    refusals(api, 1, right=30, wrong=50, reason_code="verifier_rejection")
    refusals(api, 20, right=80, reason_code="contradictory_context")
    page = api.page("/")
    assert "Healthy: 80 of 80 refusals were right on 20 Mar" in headline(page)
    assert "▲ Up from 38%" in headline(page)
    assert advice(page).startswith("Articles conflict. In 80 of 80")
    assert "Verifier" not in advice(page)


def test_a_change_that_chance_could_give_is_not_shown(api):
    refusals(api, 1, right=60, wrong=20)
    refusals(api, 20, right=66, wrong=14)
    assert not re.search("[▲▼]", api.page("/"))


def test_a_dead_retriever_leads_the_headline(api):
    api.add_items(*(item(f"q{n}", f"q{n}", answers=["Yes"]) for n in range(20)))
    api.add_runs(*(answer(None, f"q{n}", eval_id="working") for n in range(20)))
    api.add_runs(*(refusal(None, f"q{n}", context=[], eval_id="dead") for n in range(20)))
    health = api.metrics(eval_id="dead")["health"]
    assert (health["status"], health["warnings"]) == ("healthy", ["retrieval"])
    assert api.metrics(eval_id="working")["health"]["warnings"] == []
    page = api.page("/")
    assert headline(page).startswith("Retrieval is failing: 20 of 20 judged refusals")
    assert "headline healthy" not in page
    assert "100% 0% the model, 100% retrieval" in visible_text(page)
    assert "▲ Up from 0%, working" in visible_text(page)


def test_the_model_is_not_given_all_the_blame_for_what_may_be_retrieval(api):
    api.add_items(item("q", "q", answers=["Yes"]))
    api.add_runs(refusal(None, "q", context=["Shipping is free."]))
    tile = "100% the model, 0% retrieval Of the model’s, 1 refusal may be down to retrieval"
    assert tile in visible_text(api.page("/"))


@pytest.mark.parametrize(
    ("shown", "is_sure"), [("Yes, it is.", True), ("Shipping is free.", False)]
)
def test_a_figure_that_may_be_too_low_is_not_called_confident(api, shown, is_sure):
    api.add_items(*(item(f"q{n}", f"q{n}", answers=["Yes"]) for n in range(25)))
    api.add_runs(*(refusal(None, f"q{n}", context=[shown]) for n in range(25)))
    said = headline(api.page("/"))
    assert ("Confident" in said, "may be too low" in said) == (is_sure, not is_sure)


def test_a_fall_in_refusals_shows_before_anyone_labels_them(api):
    refusals(api, 1, right=80)
    api.add_runs(*(answer(None, "New?", started_at="2026-03-01T12:00Z") for _ in range(80)))
    api.add_runs(answer(None, "New?", started_at="2026-03-05T12:00Z"))
    assert "Since then" not in api.page("/")
    api.add_runs(*(answer(None, "New?", started_at="2026-03-05T12:00Z") for _ in range(49)))
    assert "Since then 0%: 0 of 50" in api.page("/")


def test_each_eval_is_a_point_of_its_own(api):
    refusals(api, 1, right=3, wrong=1, eval_id="first")
    refusals(api, 2, right=4, eval_id="second")
    assert chart(api.page("/"), "accuracy-chart")["data"][-1]["y"] == [0.75, 1]


def test_an_outage_shows_with_no_label_at_all(api):
    api.add_runs(*(answer(None, started_at="2026-03-01") for _ in range(300)))
    api.add_runs(*(refusal(None, outcome="error", started_at="2026-03-09") for _ in range(10)))
    assert headline(api.page("/")).startswith("Runs are failing: 10 of 10 runs")


def test_crashes_and_a_surge_of_refusals_show_before_anyone_labels_them(api):
    refusals(api, 1, right=80)
    api.add_runs(*(answer(None, "New?", started_at="2026-03-01T12:00Z") for _ in range(160)))
    later = {"started_at": "2026-03-05T12:00Z"}
    api.add_runs(*(refusal(None, "New?", **later) for _ in range(40)))
    assert headline(api.page("/")).startswith("Refusals have jumped: 40 of the latest 40 runs")
    api.add_runs(*(refusal(None, outcome="error", **later) for _ in range(10)))
    assert headline(api.page("/")).startswith("Runs are failing: 10 of 50 runs")


@pytest.mark.parametrize(
    ("then", "now", "title"),
    [
        (SEVERE, SEVERE, "Prompt too severe."),
        (None, None, "Should have answered."),
        ("Be kind.", "Be kind.", "Should have answered."),
        (SEVERE, "Be kind.", ""),
    ],
)
@pytest.mark.parametrize("kind", ["sqlite"])
def test_only_a_severe_prompt_that_is_still_sent_is_blamed(api, then, now, title):
    refusals(api, 1, wrong=5, reason_code="safety_policy", system_prompt=then)
    api.add_runs(answer(None, "New?", system_prompt=now, started_at="2026-03-02"))
    assert advice(api.page("/")).partition(" In ")[0] == title


def test_more_labels_are_not_asked_for_when_all_is_judged(api):
    refusals(api, 1, wrong=3)
    assert "it would take about 17 more refusals, of different questions" in headline(api.page("/"))


def test_it_says_when_too_few_refusals_are_left_to_settle_the_band(api):
    refusals(api, 1, wrong=3)
    api.add_runs(refusal(None, "New?", started_at="2026-03-01T12:00Z"))
    assert "about 17 more labels, with only 1 refusal left to judge" in headline(api.page("/"))


def test_recall_is_not_shown_while_no_answer_is_judged(api):
    refusals(api, 1, right=20)
    api.add_runs(*(answer(None, "New?", started_at="2026-03-01T12:00Z") for _ in range(40)))
    page = api.page("/")
    assert ('id="refusal_recall"' in page, 'id="audit"' in page) == (False, True)
    assert "Refusal recall" not in [
        trace.get("name") for trace in chart(page, "pair-chart")["data"]
    ]


def test_ungraded_answers_make_a_range(api):
    api.add_items(item("g", answers=["Yes"]), item("h", "Other?"))
    api.add_runs(answer(None), answer(None, "Other?"))
    assert "When it speaks, is it right? 50% to 100% 1 answer ungraded" in visible_text(
        api.page("/")
    )


def test_a_gap_breaks_the_line_a_thin_point_is_hollow_and_the_axis_names_its_zone(api):
    refusals(api, 2, right=1)
    refusals(api, 4, right=30)
    figure = chart(api.page("/", tz="Asia/Tokyo", interval="day"), "accuracy-chart")
    line = figure["data"][-1]
    assert line["y"] == [1, None, 1]
    assert line["marker"]["symbol"][::2] == ["circle-open", "circle"]
    assert "Asia/Tokyo" in figure["layout"]["xaxis"]["title"]["text"]
    assert "<h1>1 run<" in api.page(line["customdata"][0])


@pytest.mark.parametrize("view", [{}, {"interval": "month"}, {"from": "2026-03-02"}])
def test_each_change_is_marked_and_compares_its_own_agent(api, view):
    for day, version in enumerate(["v1", "v2", "v1"], start=1):
        refusals(api, day, right=2, agent="chat", prompt_version=version)
        refusals(api, day, right=2, agent="mail", prompt_version="v2")
    marks = chart(api.page("/", **view), "accuracy-chart")["layout"]["annotations"]
    assert [mark["text"] for mark in marks] == ["chat v2", "chat v1"]
    asked = parse_qs(urlsplit(marks[1]["name"]).query)
    assert (asked["agent"], asked["a"], asked["b"]) == (["chat"], ["v2"], ["v1"])


def test_with_many_versions_it_shows_the_latest_changes_and_the_busiest(api, monkeypatch):
    api.add_runs(
        *(
            refusal(None, prompt_version=f"v{n:02}", started_at=f"2026-03-{n // 2:02}T{n % 2}0:00Z")
            for n in range(2, 62)
            for _ in range(1 + n % 2)
        )
    )
    api.label(api.ids()[0], "true_refusal")
    for recent_rows in (2000, 40, 10):
        monkeypatch.setattr("demur.overview.changes._RECENT_ROWS", recent_rows)
        page = api.page("/")
        marks = chart(page, "accuracy-chart")["layout"]["annotations"]
        assert [mark["text"] for mark in marks] == [f"v{n}" for n in range(50, 62)]
    table = visible_text(page[page.index('id="breakdown"') :])
    assert re.findall(r"(v\d+) 2 ", table) == [f"v{n:02}" for n in range(3, 62, 2)]
    assert "The 30 busiest of 60." in table


def test_the_overview_says_when_many_replies_cannot_be_read(api):
    api.add_runs(*({"input": "Soru?", "output": TURKISH} for _ in range(4)))
    assert "cannot read" not in visible_text(api.page("/"))
    api.add_runs({"input": "Soru?", "output": TURKISH})
    assert "5 of the latest 5 answers are in a language that demur cannot read" in visible_text(
        api.page("/")
    )
