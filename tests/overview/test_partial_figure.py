import re

from tests.support.api import item, refusal
from tests.support.fixes import days_ago
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough


def test_the_few_refusals_that_golden_items_grade_are_no_confident_fall(api):
    """Every refusal of the first day is right; on the second, only the wrong ones are graded."""
    api.add_items(*(item(f"g{n}", f"Question {n}", answerable=n >= 60) for n in range(120)))
    api.add_runs(
        *(refusal(f"a{n}", f"Question {n}", started_at=days_ago(12)) for n in range(60)),
        *(refusal(f"b{n}", f"Question {n}", started_at=days_ago(1)) for n in range(60, 120)),
    )
    page = visible_text(api.page("/"))
    assert "Down from 100%" in page
    assert "Confident" in page

    api.add_runs(*(refusal(f"c{n}", "Something else", started_at=days_ago(1)) for n in range(100)))
    for text in (visible_text(api.page("/")), api.get("/digest").text):
        assert "0 of 60 judged refusals" in text
        assert "own from 100%" not in text
        assert "Confident" not in text
        assert "label a random sample" in text


@sqlite_unless_thorough
def test_a_golden_set_for_the_frequent_questions_keeps_the_estimate_and_explains_it(api):
    """Each day has 80 wrong refusals of a frequent question, and 120 right ones of others."""
    for day in range(1, 6):
        at = {"started_at": f"2026-03-0{day}T12:00Z"}
        api.add_runs(*(refusal(None, f"Frequent {n}", **at) for n in range(80)))
        api.add_runs(*(refusal(None, "Rare?", **at) for _ in range(120)))
    api.add_items(*(item(f"g{n}", f"Frequent {n}") for n in range(80)))
    for day in range(1, 5):
        for _ in range(3):
            that_day = {"from": f"2026-03-0{day}", "to": f"2026-03-0{day + 1}"}
            api.label(api.lease(**that_day), "true_refusal")

    text = visible_text(api.page("/"))
    assert re.search(
        r"about 60% of refusals were right from 1 to 4 Mar[ 0-9]* "
        r"\(likely \d+ to \d+; estimated from 332 judged\)",
        text,
    )
    assert "12 of 12 drawn at random were right" in text
    assert "judged 320 other refusals, and found 0 right" in text
    assert "120 later refusals have no verdict yet" in text
    daily = api.page("/", interval="day")
    assert "Too few judged questions to lean on" in visible_text(daily)
