from tests.support.api import answer, item, ok, problems, refusal
from tests.support.html import visible_text
from tests.support.versions import add_questions, pass_over


def compare(api, a="v1", b="v2", by="prompt_version", **more):
    return ok(api.get("/compare", by=by, a=a, b=b, **more))


def test_nine_improved_against_one_regressed_is_better(api):
    add_questions(api, 20)
    api.add_runs(*pass_over(20, "v1", refusing=range(9)), *pass_over(20, "v2", refusing=[9]))
    found = compare(api)
    assert found["paired"] == {"items": 20, "improved": 9, "regressed": 1, "p_value": 22 / 1024}
    assert found["sentence"] == (
        "v2 is better than v1: of 20 shared items, 9 improved and 1 regressed (p = 0.0215)."
    )
    assert found["a"] == api.metrics(prompt_version="v1")
    assert found["rates"]["false_refusal_rate"]["better"] is True
    first = found["flips"][0]
    assert (first["improved"], first["a"]["output"], first["b"]["run_id"]) == (
        False,
        "Yes.",
        "v2/9",
    )
    assert len(compare(api, offset=8)["flips"]) == 2
    assert compare(api, "v2", "v1")["conclusion"] == "worse"


def test_six_attempts_at_one_item_are_shown_as_six_and_count_as_one(api):
    api.add_items(item("g"))
    api.add_runs(*(refusal(f"a{n}", prompt_version="v1") for n in range(6)))
    api.add_runs(*(answer(f"b{n}", prompt_version="v2") for n in range(6)))
    found = compare(api)
    assert found["paired"] == {"items": 1, "improved": 1, "regressed": 0, "p_value": 1}
    assert found["conclusion"] == "too_few"
    shown = visible_text(api.page("/compare"))
    assert "Too few to tell v1 from v2: of 1 shared item" in shown
    assert "Refused 6 of 6" in shown
    assert "Refused 0 of 6" in shown


def test_attempts_at_a_task_with_no_golden_item_count_as_one_too(api):
    api.add_runs(*(refusal(f"a{n}", prompt_version="v1", task_id="t") for n in range(6)))
    api.add_runs(*(answer(f"b{n}", prompt_version="v2", task_id="t") for n in range(6)))
    rate = compare(api)["rates"]["refusal_rate"]
    assert [rate[side]["rate"]["numerator"] for side in "ab"] == [6, 0]
    assert rate["difference"]["low"] < 0 < rate["difference"]["high"]


def test_with_other_questions_the_comparison_is_unpaired_and_says_so(api):
    add_questions(api, 60)
    api.add_runs(*pass_over(30, "v1"), *pass_over(60, "v2", refusing=range(45))[30:])
    found = compare(api)
    assert (found["basis"], found["paired"]["items"]) == ("unpaired", 0)
    assert found["sentence"] == "v2 is worse than v1: answer recall fell from 100% to 50.0%."
    assert "Unpaired: no golden item was judged under both" in api.page("/compare")


def test_one_mistake_traded_for_another_is_mixed(api):
    add_questions(api, 40, unanswerable=range(20))
    api.add_runs(*pass_over(40, "v1"), *pass_over(40, "v2", refusing=range(40)))
    assert compare(api)["conclusion"] == "mixed"


def test_a_side_with_no_runs_is_no_data_and_bad_sides_are_refused(api):
    assert compare(api)["conclusion"] == "no_data"
    assert problems(api.get("/compare", by="model", a="m", b="m")) == [
        "b: must not be the same as a"
    ]
    assert problems(api.get("/compare", by="source", a="x", b="live"))[0].startswith("a: must be")
    assert "Nothing to compare yet" in api.page("/compare")


def test_the_screen_never_pools_evals_with_live_traffic(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", "mon"), *pass_over(10, "v2", "tue", refusing=range(7)))
    api.add_runs(*pass_over(10, "v2"))
    assert "v2 has 10 runs" in visible_text(api.page("/compare"))
    assert "tue is worse than mon" in api.page("/compare", by="eval_id", a="mon", b="latest")
    assert "Both sides are the same" in api.page("/compare", a="v1", b="v1")


def test_the_prompt_diff_leaves_users_text_as_text(api):
    api.add_runs(
        refusal("a", model="m1", system_prompt="Be kind."),
        refusal("b", model="m2", system_prompt="Be kind. <b>Never</b> err."),
    )
    assert "<ins>&lt;b&gt;Never&lt;/b&gt; err.</ins>" in api.page("/compare")


def test_the_overview_pairs_an_agents_evals_with_its_own_live_traffic(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", "mon", agent="shop"), *pass_over(10, "v0", agent="other"))
    assert "Evals against live traffic" not in api.page("/")
    api.add_runs(refusal("stray", "Is it raining?", agent="shop"))
    assert "share no judged golden item: the questions differ" in api.page("/")
    api.add_runs(*pass_over(8, "v1", refusing=range(6), agent="shop"))
    shown = visible_text(api.page("/"))
    assert "Paired on 8 shared items: 6 did worse in live traffic and 0 did better" in shown
    assert "+75.0 points, worse" in shown
