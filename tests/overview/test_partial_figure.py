from tests.support.api import item, refusal
from tests.support.fixes import days_ago
from tests.support.html import visible_text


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
