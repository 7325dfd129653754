import pytest

from demur.pages.links import Links
from tests.support.api import answer, item, ok, refusal

ANSWERABLE = ["false", "miss", "right", "ungraded", "wrong"]


@pytest.fixture
def judged(api):
    api.add_items(
        item("fair", "When?", answers=["2019"]),
        item("open", "Why?"),
        item("unfair", "Who?", answerable=False),
    )
    api.add_runs(
        refusal("false", "When?"),
        refusal("miss", "When?", context=[]),
        refusal("true", "Who?"),
        refusal("labelled"),
        refusal("unjudged", reason_code="retrieval_miss"),
        answer("right", "When?", "2019"),
        answer("wrong", "When?", "1850"),
        answer("ungraded", "Why?"),
        answer("missed", "Who?"),
    )
    api.label("labelled", "true_refusal")
    return api


def test_runs_are_filtered_by_whether_a_question_with_an_answer_got_one(judged):
    assert judged.ids(unanswered=True) == ["false", "miss"]
    assert len(judged.ids(unanswered=False)) == 7
    assert judged.ids(answerable=True) == ANSWERABLE
    assert judged.ids(answerable=False) == ["labelled", "missed", "true"]
    assert judged.ids(answerable=True, q="when") == ["false", "miss", "right", "wrong"]
    assert ok(judged.get("/runs", answerable=True))["total"] == 5
    assert judged.verdicts(unanswered=True) == {"false_refusal": 1, "true_refusal": 1}


def test_runs_are_filtered_by_whose_verdict_stands(judged):
    assert judged.ids(verdict_source="reviewer") == ["labelled"]
    assert judged.ids(verdict_source=["reviewer", "none"]) == ["labelled", "unjudged"]
    assert len(judged.ids(verdict_source="golden")) == 7


def test_the_unanswered_rate_opens_its_denominator():
    links = Links("", "/", {"agent": ["shop"]})
    assert links.runs_behind("unanswered_rate") == "/runs?agent=shop&answerable=true"
