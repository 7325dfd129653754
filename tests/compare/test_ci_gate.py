from dataclasses import replace

import pytest

from demur.compare.requirements import LIMITS, Evidence, Requirements, decide
from demur.rules.rates import FORMULAS, Rate, Reading
from tests.support.api import ok, problems
from tests.support.versions import add_questions, pass_over


def passes(above, below, ungraded=0, **required):
    readings = dict.fromkeys(FORMULAS, Reading.of(Rate.of(above, below)))
    if ungraded:
        worst = Reading.of(Rate.of(above - ungraded, below))
        readings["answer_precision"] = replace(readings["answer_precision"], worst=worst)
    (result,) = decide(Requirements(**required), Evidence(readings, below, ungraded))
    return result.passed


@pytest.mark.parametrize("limit", LIMITS.values())
def test_each_rate_is_held_to_its_limit_and_no_data_never_passes(limit):
    is_floor = limit.startswith("min")
    assert [passes(n, 20, **{limit: 0.9}) for n in (17, 18, 19)] == [not is_floor, True, is_floor]
    assert not passes(0, 0, **{limit: 0 if is_floor else 1})


def test_a_confident_check_holds_the_interval_to_the_limit():
    assert [passes(n, n, min_refusal_accuracy=0.95, confident=True) for n in (72, 73)] == [0, 1]
    assert not passes(0, 10, max_refusal_rate=0.1, confident=True)


def test_a_floor_is_held_against_the_low_end_unless_ungraded_answers_are_allowed():
    assert [passes(20, 20, ungraded=n, min_answer_precision=0.9) for n in (2, 3)] == [True, False]
    assert not passes(80, 80, ungraded=8, min_answer_precision=0.9, confident=True)
    assert passes(20, 20, ungraded=20, min_answer_precision=0.9, allow_ungraded=True)
    assert not passes(17, 20, ungraded=3, min_answer_precision=0.9, allow_ungraded=True)
    assert passes(20, 20, ungraded=1, min_refusal_accuracy=0.5)


def test_too_few_judged_runs_fail():
    assert [passes(5, n, min_judged=20) for n in (19, 20)] == [False, True]


def check(api, **required):
    return ok(api.get("/check", **required))


def test_an_empty_project_fails_even_with_no_requirement(api):
    assert [check(api)["passed"], check(api, baseline="v1")["passed"]] == [False, False]
    assert problems(api.get("/check", min_refusal_accuracy=95))


def test_the_latest_eval_is_judged_alone_and_live_traffic_only_on_request(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", refusing=range(10)))
    assert check(api)["scope"].startswith("live traffic: 10 runs")
    api.add_runs(*pass_over(10, "v1", "mon", refusing=range(5)), *pass_over(10, "v1", "tue"))
    found = check(api, max_false_refusal_rate=0)
    assert found["passed"]
    assert found["scope"] == "eval tue: 10 runs, 10 judged, 0 errors, 0 undetermined"
    assert not check(api, max_false_refusal_rate=0.9, source="live")["passed"]


@pytest.mark.parametrize(("regressed", "passed"), [(5, True), (6, False)])
def test_only_a_significant_regression_against_the_baseline_fails(api, regressed, passed):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", "mon"), *pass_over(10, "v2", "tue", range(regressed)))
    assert check(api, baseline="v1")["passed"] == passed
    assert check(api, baseline="previous", baseline_by="eval_id")["passed"] == passed


def test_a_baseline_that_is_missing_live_or_the_version_itself_fails(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1"), *pass_over(10, "v2", "tue"))
    found = [check(api, baseline=version)["results"][0] for version in ("v1", "v2")]
    assert [(each["passed"], each["found"]) for each in found] == [
        (False, "no eval run has prompt_version v1"),
        (False, "no run to judge has any prompt_version but v2"),
    ]


def test_a_baseline_in_the_same_eval_is_left_out_of_the_floors(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v2", "ab"), *pass_over(10, "v1", "ab", refusing=range(10)))
    assert check(api, baseline="v1", max_refusal_rate=0)["passed"]
