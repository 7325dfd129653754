from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.rules.display import percent
from demur.rules.health import Bands, assess, find_warnings
from demur.rules.rates import Rate, difference


def in_percent(*shares):
    return tuple(round(share * 100, 1) for share in shares)


@pytest.mark.parametrize(
    ("right", "of", "interval"),
    [(92, 96, (89.8, 98.4)), (17, 20, (64.0, 94.8)), (5, 5, (56.6, 100)), (0, 5, (0, 43.4))],
)
def test_the_interval_is_wilsons(right, of, interval):
    rate = Rate.of(right, of)
    assert in_percent(rate.low, rate.high) == interval


def test_a_rate_of_nothing_is_unknown_and_not_zero():
    rate = Rate.of(0, 0)
    assert (rate.value, rate.low, rate.high) == (None, None, None)


@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_the_interval_holds_the_value_and_stays_between_0_and_1(right, wrong):
    rate = Rate.of(right, right + wrong + 1)
    assert 0 <= rate.low <= rate.value <= rate.high <= 1


def test_a_difference_has_newcombes_interval():
    # Example (a) of Newcombe (1998), "Interval estimation for the difference between
    # independent proportions".
    change = difference(Rate.of(48, 80), Rate.of(56, 70))
    assert in_percent(change.value, change.low, change.high) == (20.0, 5.2, 33.4)


@pytest.mark.parametrize(
    ("right", "of", "status"),
    [(19, 20, "healthy"), (94, 100, "watch"), (4, 5, "watch"), (79, 100, "too_aggressive")],
)
def test_each_band_includes_its_lower_edge(right, of, status):
    assert assess(right / of, of, Bands()).status == status


def test_it_takes_73_of_73_to_be_confidently_healthy():
    assert assess(1.0, 73, Bands()).confident
    assert not assess(1.0, 72, Bands()).confident
    assert assess(1.0, 33, Bands()).labels_to_settle == 40


def test_a_handful_is_never_confident():
    assert not assess(0.0, 3, Bands()).confident


@pytest.mark.parametrize(
    ("counts", "warnings"),
    [
        (
            {"refused": 96, "true_refusal": 92, "false_refusal": 4, "retrieval_miss": 92},
            ["retrieval"],
        ),
        # Half of the labels, but 50 runs beside 900 answers that nobody labelled.
        ({"refused": 100, "true_refusal": 20, "retrieval_miss": 10, "answered": 900}, []),
        (
            {"refused": 72, "true_refusal": 72, "answered": 128, "missed_refusal": 128},
            ["missed_refusals"],
        ),
        # Few of the labels, but they stand for 300 answers.
        (
            {
                "refused": 90,
                "true_refusal": 90,
                "answered": 900,
                "missed_refusal": 4,
                "correct_answer": 8,
            },
            ["missed_refusals"],
        ),
        ({"answered": 90, "error": 10}, ["errors"]),
        ({"answered": 9, "error": 1}, []),
    ],
)
def test_warnings_weigh_each_side_by_its_size(counts, warnings):
    assert find_warnings(Counter(counts)) == warnings


def test_no_number_of_labels_settles_a_figure_on_the_line():
    assert assess(0.95, 100, Bands()).labels_to_settle is None


def test_a_share_is_never_rounded_to_all_or_none():
    assert [percent(s) for s in (1, 0.99999, 0.00001, 0)] == ["100%", "99.9%", "0.1%", "0%"]
