"""Suggestions as strata and as a provisional figure, and links made after a sample."""

import random

import pytest

from benchmarks.suggestions import arithmetic_trial, results, store_suggestions
from tests.support.api import item, ok, refusal
from tests.support.needs import sqlite_unless_thorough

TRUE, FALSE = "true_refusal", "false_refusal"


def sample(api, size, truth):
    """Returns the ids that the queue drew."""
    random.seed(0)
    drawn = []
    for _ in range(size):
        drawn.append(api.lease())
        api.label(drawn[-1], truth(drawn[-1]))
    return drawn


def test_a_good_judge_narrows_the_interval_and_a_bad_one_does_no_harm():
    for judge, coverage, width in results([arithmetic_trial(seed, 0.2) for seed in range(60)]):
        assert coverage >= 0.93
        assert width <= (0.8 if judge.startswith("right") else 1.05)


def test_suggestions_are_strata_unless_the_sample_lacks_them(api, store):
    truths = {str(n): FALSE if n % 3 == 0 else TRUE for n in range(300)}
    api.add_runs(*map(refusal, truths))
    drawn = sample(api, 45, truths.get)
    plain = api.metrics()["estimates"]["refusal_accuracy"]

    # Always wrong, and so as informative as a judge that is always right.
    opposite = {name: TRUE if truth == FALSE else FALSE for name, truth in truths.items()}
    store_suggestions(store.project(), opposite)
    metrics = api.metrics()
    found = metrics["estimates"]["refusal_accuracy"]
    assert found["value"] == pytest.approx(2 / 3)
    assert found["high"] - found["low"] < 0.6 * (plain["high"] - plain["low"])
    assert metrics["labels_worth"] == {"labels": 45, "worth": 180}

    store_suggestions(store.project(), {n: truths[n] for n in truths if n not in drawn[:12]})
    metrics = api.metrics()
    # The same weights are added in another order.
    assert metrics["estimates"]["refusal_accuracy"] == pytest.approx(plain, abs=1e-12)
    assert metrics["labels_worth"] is None


def test_the_provisional_figure_needs_a_fair_sample_and_decides_nothing(api, store):
    api.add_runs(*(refusal(n, started_at=f"2026-03-01T{n // 10:02}:00Z") for n in range(120)))
    suggested = {str(n): FALSE if n % 4 == 0 else TRUE for n in range(120)}
    assert api.metrics()["provisional"] is None

    store_suggestions(store.project(), {n: its for n, its in suggested.items() if int(n) >= 60})
    assert api.metrics()["provisional"] is None

    store_suggestions(store.project(), {n: its for n, its in suggested.items() if int(n) % 3 == 0})
    metrics = api.metrics()
    assert metrics["provisional"] == {"refusal_accuracy": 0.75, "source": "judge", "runs": 40}
    assert metrics["health"]["status"] == "no_data"
    assert metrics["estimates"]["refusal_accuracy"] is None


@sqlite_unless_thorough
def test_linking_a_frequent_question_after_a_sample_does_not_count_it_twice(api):
    api.add_runs(*(refusal(n, "Do you ship?" if n % 2 else f"Question {n}?") for n in range(200)))
    drawn = sample(api, 20, lambda name: FALSE if int(name) % 2 else TRUE)
    frequent = [name for name in drawn if int(name) % 2]
    before = api.metrics()["estimates"]["refusal_accuracy"]["value"]

    api.add_items(item("ship", "Is there delivery?"))
    ok(api.http.put(f"/api/v1/runs/{frequent[0]}/golden-item", json={"id": "ship"}))
    metrics = api.metrics()
    assert metrics["verdicts"][FALSE] == 100
    # The hundred that are now known to be false leave room for a half at most.
    assert metrics["estimates"]["refusal_accuracy"]["value"] == pytest.approx(min(before, 0.5))
