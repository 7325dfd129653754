import random
from collections import Counter

from demur.overview.binning import Bin, join_bins
from demur.overview.evidence import RunningTotals
from demur.overview.version_changes import find_changes
from demur.rules.support import is_skewed

ACCURACY = "refusal_accuracy"


def day(right=0, wrong=0, golden_right=0, golden_wrong=0, others=50):
    """Labels drawn from the `others`, beside the refusals that golden items grade."""
    drawn = Counter(true_refusal=right, false_refusal=wrong)
    golden = Counter(true_refusal=golden_right, false_refusal=golden_wrong)
    return Bin(drawn + golden + Counter(refused=others + golden.total()), drawn)


def month(seed, accuracy):
    """Ten labels a day, on a fifth of the refusals."""
    rng = random.Random(seed)
    rights = [sum(rng.random() < accuracy(n) for _ in range(10)) for n in range(28)]
    return [day(right, 10 - right) for right in rights]


def line(days):
    periods = [sum((days[n].drawn for n in each), Counter()) for each in join_bins(days, ACCURACY)]
    return [counts["true_refusal"] / counts.total() for counts in periods]


def test_a_steady_agent_has_a_steady_line():
    lines = [line(month(seed, lambda day: 0.65)) for seed in range(200)]
    assert min(map(len, lines)) >= 4
    assert sum(all(abs(value - 0.65) <= 0.15 for value in each) for each in lines) >= 180


def test_a_fall_shows_within_a_week_and_often_sooner():
    def shown(days_ago):
        months = [
            month(seed, lambda day: 0.6 if day >= 28 - days_ago else 0.95) for seed in range(100)
        ]
        return sum(line(days)[-1] < 0.8 for days in months)

    assert shown(7) >= 99
    assert shown(3) >= 80


def test_a_period_ends_at_a_change_of_version():
    days = month(0, lambda day: 0.9)
    assert 11 not in [period.start for period in join_bins(days, ACCURACY)]
    assert 11 in [period.start for period in join_bins(days, ACCURACY, changes={11})]


def test_days_with_labels_to_spare_are_each_a_point():
    days = [day(golden_right=100, others=0)] * 9
    assert join_bins(days, ACCURACY) == [range(n, n + 1) for n in range(9)]


def test_unjudged_days_at_either_end_are_left_out():
    assert join_bins([day(), day(5), day(5), day()], ACCURACY) == [range(1, 3)]


def test_grading_the_frequent_questions_leaves_the_periods_as_they_were():
    weeks = [range(n, n + 7) for n in range(0, 28, 7)]
    assert join_bins([day(8, 2, others=200)] * 28, ACCURACY) == weeks
    assert join_bins([day(4, 1, golden_wrong=100, others=100)] * 28, ACCURACY) == weeks


def test_a_day_with_few_labels_beside_golden_verdicts_is_no_jump():
    days = [day(10, golden_wrong=20)] * 27 + [day(1, golden_wrong=20)]
    assert len(join_bins(days, ACCURACY)[-1]) > 4


def test_golden_items_take_over_the_line_only_when_labelling_has_stopped():
    labelled, unlabelled = [day(10, golden_right=80)] * 6, [day(golden_right=80)]
    periods = join_bins(unlabelled * 3 + labelled + unlabelled * 3, ACCURACY)
    assert (periods[0].start, periods[-1].stop) == (3, 9)
    assert join_bins(labelled + unlabelled * 8, ACCURACY)[-1] == range(13, 14)
    assert join_bins(unlabelled * 8 + labelled, ACCURACY)[0] == range(1)


def test_a_fall_in_the_golden_verdicts_shows_before_the_next_label():
    days = [day(10, golden_right=20)] * 7 + [day(golden_wrong=20)]
    assert join_bins(days, ACCURACY)[-1] == range(7, 8)


def test_days_that_golden_items_grade_almost_wholly_need_no_sample():
    days = [day(1, golden_right=97, others=3)] * 5 + [day(golden_right=97, others=3)]
    assert join_bins(days, ACCURACY) == [range(n, n + 1) for n in range(6)]


def test_recall_rests_on_the_answers_that_were_judged():
    counts = Counter(refused=200, true_refusal=200, answered=500, correct_answer=3)
    rates = ("refusal_recall", ACCURACY)
    assert [RunningTotals(rate, [counts]).of(range(1)).support for rate in rates] == [3, 200]
    assert [is_skewed(counts, rate) for rate in rates] == [True, False]


def changes(*hours):
    return list(find_changes([Counter(hour) for hour in hours]))[1:]


def test_a_rollback_is_a_change_but_a_straggler_is_not():
    assert changes("a" * 50, "b" * 50, "bba", "a" * 50) == [(1, "b"), (2, "a")]
    assert changes("a" * 50, "b" * 50, "a", "b" * 50) == [(1, "b")]


def test_two_versions_that_share_the_traffic_change_once():
    rng = random.Random(1)
    assert changes("a", *(rng.choice("ab") for _ in range(500))) == [(3, "b")]
