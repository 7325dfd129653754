"""Days that the random sample does not cover: before it, and after labelling has stopped."""

import pytest

from tests.overview.test_page import chart, headline
from tests.support.api import answer, item, refusal
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough

pytestmark = sqlite_unless_thorough


def add_days(api, days, refusals=0, answers=0, question="New?"):
    for day in days:
        at = {"started_at": f"2026-03-{day:02}T12:00Z"}
        api.add_runs(
            *(refusal(None, question, **at) for _ in range(refusals)),
            *(answer(None, question, **at) for _ in range(answers)),
        )


def sample(api, *verdicts, kind="refusals", **filters):
    for verdict in verdicts:
        api.label(api.lease(kind=kind, **filters), verdict)


@pytest.fixture
def sampled(api):
    """Half of the refusals of 1 March are right."""
    api.add_items(item("no", "Secret?", answerable=False), item("yes", "Fair?", answers=["Yes"]))
    add_days(api, [1], refusals=40, answers=40)
    sample(api, *["true_refusal", "false_refusal"] * 4)
    return api


def add_graded_days(api, days, refused):
    """Golden items grade a third of the refusals and a third of the answers."""
    add_days(api, days, refusals=8, answers=8)
    add_days(api, days, refusals=4, question=refused)
    add_days(api, days, answers=4, question="Fair?")


def test_later_golden_verdicts_do_not_make_recall_known(sampled):
    add_graded_days(sampled, range(2, 12), "Secret?")
    for view in ({"by": "agent"}, {"from": "2026-03-02"}, {"interval": "day"}):
        page = sampled.page("/", **view)
        assert 'id="audit"' in page
        assert 'id="refusal_recall"' not in page
        assert 'id="unanswered_rate"' not in page
        assert "Refusal recall not known" in visible_text(page)


def test_later_golden_verdicts_do_not_make_the_estimate_look_better(sampled):
    sample(sampled, *["correct_answer"] * 4, "missed_refusal", kind="answers")
    add_graded_days(sampled, range(2, 12), "Secret?")
    page = sampled.page("/")
    assert headline(page).startswith("Too aggressive: about 50% of refusals were right on 1 Mar")
    assert "Since then there is no random sample: 40 of 40 judged refusals" in headline(page)
    assert "Since then there is no random sample: 40 of 40" in visible_text(sampled.page("/digest"))
    assert "Did it refuse what it should? 71% Estimated from 5 judged" in visible_text(page)
    assert "When it speaks, is it right? 80% Estimated from 5 judged" in visible_text(page)


def test_later_golden_verdicts_that_are_worse_lead_and_the_estimate_stays(sampled):
    add_graded_days(sampled, range(2, 12), "Fair?")
    text = headline(sampled.page("/"))
    assert text.startswith("Too aggressive: 0 of 40 judged refusals were right")
    second = "By the last random sample, about 50% of refusals were right on 1 Mar"
    assert second in text
    assert second in visible_text(sampled.page("/digest"))


def test_an_estimate_is_not_set_beside_counts_that_give_another_share(sampled):
    add_days(sampled, [1], refusals=40, question="Fair?")
    [hover] = chart(sampled.page("/"), "accuracy-chart")["data"][-1]["hovertext"]
    assert "<b>25%</b><br>Estimated from 48 judged, likely" in hover


@pytest.mark.parametrize(("is_reached", "period"), [(True, "1 to 3 Mar"), (False, "2 to 3 Mar")])
def test_a_first_day_with_no_label_counts_if_a_draw_could_have_reached_it(api, is_reached, period):
    add_days(api, [1], refusals=10)
    add_days(api, [2, 3], refusals=20)
    for day in (2, 3):
        sample(
            api, *["true_refusal"] * 3, **{"from": f"2026-03-0{day}", "to": f"2026-03-0{day + 1}"}
        )
    if is_reached:
        while (run := api.run(api.lease()))["started_at"] < "2026-03-02":
            api.post("/queue/skip", {"run_id": run["id"]})
        api.label(run["id"], "true_refusal")
    assert f"about 100% of refusals were right from {period}" in headline(api.page("/"))


def test_a_first_day_without_labels_has_no_table_of_zeros(api):
    add_days(api, [1], refusals=3, answers=2)
    text = visible_text(api.page("/"))
    assert "5 runs, 5 with no verdict" in text
    assert "Reason Unjudged No reason given 3" in text
    assert "false refusals" not in text
    sample(api, "false_refusal")
    assert "1 false refusals" in visible_text(api.page("/"))
