"""Seeded simulations of a topic with 40 refusals a week, whose row is read every day."""

import numpy as np
import pytest

from demur.topics.outcomes import Count, Result, judge_fix

SEEDS = range(200)
RUNS_A_DAY = 140


def daily_results(seed, shares_after, days_before=28):
    rng = np.random.default_rng(seed)
    runs = rng.poisson(RUNS_A_DAY, days_before + len(shares_after))
    cases = rng.binomial(runs, np.array([1] * days_before + shares_after) * 40 / 7 / RUNS_A_DAY)
    days = list(map(Count, cases.tolist(), runs.tolist()))
    before, after = days[:days_before], days[days_before:]
    return [judge_fix(before, after[:day]).result for day in range(1, len(after) + 1)]


def share_of_seeds(result, shares_after, **options):
    return np.mean([result in daily_results(seed, shares_after, **options) for seed in SEEDS])


@pytest.mark.parametrize("days_before", [14, 28])
def test_a_fix_that_halves_a_topic_is_confirmed_within_three_weeks(days_before):
    assert share_of_seeds(Result.WORKED, [0.5] * 21, days_before=days_before) >= 0.8


def test_no_change_is_seldom_called_a_fix_or_a_regression():
    wrong = {Result.WORKED, Result.REGRESSED}
    assert np.mean([bool(wrong & set(daily_results(seed, [1] * 42))) for seed in SEEDS]) <= 0.05


def test_a_fix_that_holds_is_seldom_said_to_have_come_back():
    assert share_of_seeds(Result.REGRESSED, [0.5] * 42) <= 0.05


def test_no_change_is_called_a_failed_fix():
    assert share_of_seeds(Result.DID_NOT_WORK, [1] * 21) >= 0.8


def test_a_topic_that_returns_is_regressed_until_it_goes_again():
    results = daily_results(1, [0.1] * 14 + [1] * 14 + [0.1] * 14)
    assert [results[13], results[27], results[41]] == ["worked", "regressed", "worked"]


def test_more_traffic_is_no_regression_and_less_is_no_fix():
    before = [Count(10, 100)] * 28
    for after in (Count(30, 300), Count(3, 30)):
        assert judge_fix(before, [after] * 21).result == Result.DID_NOT_WORK


def test_the_days_before_a_topic_came_up_do_not_dilute_its_rate():
    fix = judge_fix([Count(0, 100)] * 25 + [Count(20, 100)] * 3, [Count(4, 100)] * 7)
    assert (fix.result, fix.before, fix.after) == (Result.WORKED, 200, 40)


def test_with_no_runs_on_one_side_there_is_no_rate():
    assert judge_fix([Count(0, 0)], [Count(1, 10)]).before is None
    assert judge_fix([Count(1, 10)], [Count(0, 0)]).after is None
