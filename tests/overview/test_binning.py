import random
from collections import Counter

from demur.overview.binning import join_bins
from demur.overview.version_changes import find_changes
from demur.rules.support import is_skewed, support

ACCURACY = "refusal_accuracy"


def month(seed, accuracy):
    """Ten labels a day, on a fifth of the refusals."""
    rng = random.Random(seed)
    rights = [sum(rng.random() < accuracy(day) for _ in range(10)) for day in range(28)]
    return [Counter(refused=50, true_refusal=n, false_refusal=10 - n) for n in rights]


def line(days):
    periods = [sum((days[n] for n in period), Counter()) for period in join_bins(days, ACCURACY)]
    return [counts["true_refusal"] / support(counts, ACCURACY) for counts in periods]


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
    days = [Counter(refused=100, true_refusal=100)] * 9
    assert join_bins(days, ACCURACY) == [range(n, n + 1) for n in range(9)]


def test_unjudged_days_at_either_end_are_left_out():
    waiting, labelled = Counter(refused=40), Counter(refused=40, true_refusal=5)
    assert join_bins([waiting, labelled, labelled, waiting], ACCURACY) == [range(1, 3)]
    assert join_bins([labelled] * 3, ACCURACY, last_draw=2) == [range(2)]


def test_recall_rests_on_the_answers_that_were_judged():
    counts = Counter(refused=200, true_refusal=200, answered=500, correct_answer=3)
    assert (support(counts, "refusal_recall"), support(counts, ACCURACY)) == (3, 200)
    assert (is_skewed(counts, "refusal_recall"), is_skewed(counts, ACCURACY)) == (True, False)


def changes(*hours):
    return list(find_changes([Counter(hour) for hour in hours]))[1:]


def test_a_rollback_is_a_change_but_a_straggler_is_not():
    assert changes("a" * 50, "b" * 50, "bba", "a" * 50) == [(1, "b"), (2, "a")]
    assert changes("a" * 50, "b" * 50, "a", "b" * 50) == [(1, "b")]


def test_two_versions_that_share_the_traffic_change_once():
    rng = random.Random(1)
    assert changes("a", *(rng.choice("ab") for _ in range(500))) == [(3, "b")]
