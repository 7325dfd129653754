import random

import pytest
import sqlalchemy as sa

from demur.metrics.summary import read_metrics
from demur.rules.filters import RunFilters
from demur.storage.tables import draws
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough
from tests.support.recount import assert_consistent


def add_ungraded(api, numbers, **fields):
    api.add_items(*(item(n, f"Q{n}", answers=["Gold only"], grading="none") for n in numbers))
    api.add_runs(*(answer(None, f"Q{n}", **fields) for n in numbers))


def grade(api, right, wrong, **filters):
    for verdict in ["correct_answer"] * right + ["wrong_answer"] * wrong:
        api.label(api.lease(kind="answers", **filters), verdict)


def precision(store, **filters):
    with store.project().read() as tx:
        return read_metrics(tx, RunFilters(**filters)).reading("answer_precision")


def span(reading):
    return pytest.approx((reading.worst.value, reading.value))


def test_the_bounds_run_from_every_ungraded_answer_wrong_to_every_one_right(api, store):
    assert api.metrics()["bounds"]["answer_recall"] == {"low": None, "high": None}
    add_ungraded(api, range(4))
    api.add_items(item("g", answers=["Yes"]))
    api.add_runs(answer("right"), refusal("false"))
    assert api.metrics()["bounds"] == {
        "answer_precision": {"low": 1 / 5, "high": 1},
        "answer_recall": {"low": 1 / 6, "high": 5 / 6},
    }
    worst = precision(store).worst
    assert (worst.value, worst.estimated) == (0.2, False)
    assert (worst.low, worst.high) == pytest.approx((0.036, 0.624), abs=0.001)


def test_the_answers_queue_serves_ungraded_answers_with_their_reference(api, store):
    add_ungraded(api, [1])
    shown = visible_text(api.page("/review", kind="answers"))
    assert "Gold only" in shown
    assert "Does it say what the reference says?" in shown
    api.add_runs(answer("live", "Another?"))
    grade(api, 2, 0)
    assert (api.verdicts(), api.lease(kind="answers")) == ({"correct_answer": 2}, None)
    assert precision(store).worst is None
    assert_consistent(store)


def test_a_sample_of_ungraded_answers_speaks_for_those_it_could_have_drawn(api, store):
    add_ungraded(api, range(60), agent="a")
    add_ungraded(api, range(60, 100), agent="b")
    grade(api, 4, 0, agent="a")
    assert span(precision(store)) == (0.04, 1)
    grade(api, 3, 3, agent="a")
    assert span(found := precision(store)) == (0.42, 0.82)
    assert (found.estimated, found.worst.estimated) == (True, True)
    assert found.worst.low < 0.42 < 0.82 < found.high
    grade(api, 1, 4, agent="b")
    assert span(precision(store)) == (0.5, 0.5)
    add_ungraded(api, range(100, 125), agent="a")
    assert span(precision(store)) == (0.4, 0.6)
    metrics = api.metrics()
    assert metrics["estimates"]["answer_recall"]["value"] == pytest.approx(0.6)
    assert metrics["bounds"]["answer_precision"] == {"low": 8 / 125, "high": 118 / 125}


def test_answers_that_were_picked_speak_only_for_themselves(api, store):
    add_ungraded(api, range(20))
    for name in api.ids()[:10]:
        api.label(name, "wrong_answer")
    assert span(precision(store)) == (0, 0.5)
    grade(api, 5, 0)
    assert span(precision(store)) == (0.5, 0.5)


def test_draws_of_unjudged_answers_do_not_speak_for_ungraded_ones(api, store):
    """Which is all that a release with no pool of ungraded answers recorded."""
    add_ungraded(api, range(20))
    api.add_runs(*(answer(None, "Live?") for _ in range(80)))
    grade(api, 4, 4, verdict="none")
    with store.project().write() as tx:
        tx.session.execute(sa.update(draws).values(filters={}))
    assert span(precision(store)) == (0.4, 0.6)


@sqlite_unless_thorough
def test_labels_on_repeats_of_a_few_items_leave_the_interval_wide(api, store):
    random.seed(0)
    for night in range(30):
        add_ungraded(api, range(4), eval_id=str(night))
    grade(api, 30, 0)
    assert precision(store).worst.low < 0.6


def test_the_daily_queue_keeps_the_share_of_answers_for_unjudged_ones(api):
    ok(api.patch("/settings", {"daily_target": 4, "answers_share": 0.5, "golden_share": 0.5}))
    add_ungraded(api, range(30))
    api.add_runs(*(answer(f"live-{n}", "Live?") for n in range(2)))
    while name := api.lease(kind="daily"):
        api.label(name, "correct_answer")
    assert api.verdicts() == {"correct_answer": 4, "ungraded_answer": 28}
