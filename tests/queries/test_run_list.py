import pytest

from tests.support.api import answer, item, ok, problems, refusal


def test_each_filter_selects_the_same_runs_in_lists_and_in_figures(api):
    api.add_items(item("g", "Golden?"), to="faq")
    api.add_runs(
        refusal("a", "Golden?", agent="x", model="m", tags=["t"], started_at="2026-03-01"),
        answer("b", agent="y", prompt_version="v", conversation_id="c", started_at="2026-03-02"),
        refusal("c", eval_id="old", reason_code="other", started_at="2026-03-03"),
        answer("d", eval_id="new", environment="ci", started_at="2026-03-04"),
    )
    for filters, expected in [
        ({}, "abcd"),
        ({"from": "2026-03-02", "to": "2026-03-04T01:00:00+01:00"}, "bc"),
        ({"agent": ["x", "y"]}, "ab"),
        ({"agent": "(none)"}, "cd"),
        ({"agent": "", "source": ""}, "abcd"),
        ({"model": "m"}, "a"),
        ({"prompt_version": "v"}, "b"),
        ({"environment": "ci"}, "d"),
        ({"source": "live"}, "ab"),
        ({"source": "eval"}, "cd"),
        ({"eval_id": "old"}, "c"),
        ({"eval_id": "latest"}, "d"),
        ({"eval_id": "latest", "outcome": "refused"}, ""),
        ({"eval_id": "latest", "to": "2026-03-04"}, "c"),
        ({"conversation_id": "c"}, "b"),
        ({"golden_set": "faq"}, "a"),
        ({"golden_id": "g"}, "a"),
        ({"tag": "t"}, "a"),
        ({"outcome": "REFUSED"}, "ac"),
        ({"verdict": "false_refusal"}, "a"),
        ({"verdict": "none"}, "bcd"),
        ({"reason_code": "other"}, "c"),
        ({"finding": "environment_wall"}, ""),
        ({"q": "YES gold"}, "bd"),
    ]:
        assert api.ids(**filters) == list(expected), filters
        assert api.metrics(**filters)["runs"] == len(expected), filters
        assert ok(api.get("/runs", **filters))["total"] == len(expected), filters


def test_search_looks_for_what_was_typed_and_interprets_nothing(api):
    texts = {
        "quote": 'say "hello"',
        "percent": "100% cotton",
        "underscore": "snake_case",
        "star": "a*b",
        "and": "rock AND roll",
        "near": "NEAR(x)",
        "chinese": "我想申请退款可以吗",
        "accent": "Un CAFÉ",
        "plain": "a refund of 100 for the snake, near me",
    }
    api.add_runs(*(refusal(name, text) for name, text in texts.items()))
    for query, expected in [
        ('"', ["quote"]),
        ("%", ["percent"]),
        ("100%", ["percent"]),
        ("_", ["underscore"]),
        ("*", ["star"]),
        ("AND", ["and"]),
        ("NEAR(", ["near"]),
        ("退款", ["chinese"]),
        ("退申", []),
        ("café", ["accent"]),
        ("refund?", ["plain"]),
        ("ref*", []),
        ("x' | 'a \\ :*", []),
    ]:
        assert api.ids(q=query) == expected, query


def test_pages_are_newest_first_and_unmoved_by_new_runs(api):
    api.add_runs(*(refusal(f"r{n}", started_at=1_700_000_000 + n // 2) for n in range(5)))
    seen, cursor = [], ""
    while cursor is not None:
        page = ok(api.get("/runs", limit=2, cursor=cursor))
        seen, cursor = seen + [run["id"] for run in page["items"]], page["next"]
        api.add_runs({"input": "A newer run"})
    assert seen == ["r4", "r3", "r2", "r1", "r0"]


def test_a_capped_total_says_that_it_is_not_exact(api, monkeypatch):
    monkeypatch.setattr("demur.queries.run_list._MOST_COUNTED", 2)
    api.add_runs(*(refusal(name, tags=["t"]) for name in "abc"))
    page = ok(api.get("/runs", tag="t"))
    assert (page["total"], page["exact"]) == (2, False)


@pytest.mark.parametrize(
    "params", [{"limit": 1001}, {"cursor": "x"}, {"from": "soon"}, {"verdict": "good"}], ids=str
)
def test_a_bad_parameter_is_refused_by_name(api, params):
    (message,) = problems(api.get("/runs", **params))
    assert message.startswith(next(iter(params)))


def test_projects_share_nothing(api):
    api.add_items(item("g"), project="other")
    api.add_runs(refusal("r"))
    api.add_runs(refusal("r", agent="theirs"), project="other")
    assert (api.verdicts(), api.verdicts(project="other")) == ({}, {"false_refusal": 1})
    assert api.ids(agent="theirs") == []
    assert [each["name"] for each in ok(api.get("/projects"))["items"]] == ["default", "other"]


def test_neither_a_read_nor_a_failed_post_creates_a_project(api):
    assert problems(api.post("/runs", {}, params={"project": "typo"}))
    assert api.get("/metrics", project="typo").status_code == 404
