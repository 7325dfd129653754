from datetime import timedelta

import pytest
import sqlalchemy as sa

from demur.queries.conditions import count_doubtful_times, time_extent
from demur.rules.filters import RunFilters
from demur.rules.instants import MICROSECOND, MOST_AHEAD, MOST_BEHIND, now, time_is_doubtful
from demur.storage.tables import runs
from demur.upkeep.prune import Pruning
from tests.support.api import answer, ok, refusal
from tests.support.html import visible_text
from tests.support.versions import add_questions, pass_over

STRAYS = ["1970-01-01T00:00:00Z", "2099-06-01T00:00:00Z"]


def ago(**delta):
    return (now() - timedelta(**delta)).isoformat()


def received(store, at, *run_ids):
    with store.project("default").write() as tx:
        chosen = runs.c.external_id.in_(run_ids)
        tx.session.execute(sa.update(runs).where(chosen).values(received_at=at))


def test_the_rule_and_the_filter_agree_at_both_edges(api, store):
    at = now()
    gaps = [-MOST_BEHIND - MICROSECOND, -MOST_BEHIND, MOST_AHEAD, MOST_AHEAD + MICROSECOND]
    api.add_runs(*(refusal(n, started_at=(at + gap).isoformat()) for n, gap in enumerate(gaps)))
    received(store, at, *"0123")
    assert [time_is_doubtful(at + gap, at) for gap in gaps] == [True, False, False, True]
    assert [api.run(n)["time_is_doubtful"] for n in "0123"] == [True, False, False, True]
    assert [api.ids(doubtful_time=each) for each in (True, False)] == [["0", "3"], ["1", "2"]]
    assert visible_text(api.page("/runs")).count("Doubtful time") == 2


@pytest.fixture
def two_nights(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", "old", started_at=ago(days=2)))
    return pass_over(10, "v2", "new", refusing=range(10), started_at=ago(hours=30))


def assert_the_failing_build_is_judged(api):
    assert api.verdicts(eval_id="latest") == {"false_refusal": 10}
    for required in ({"baseline": "v1"}, {"baseline": "previous", "baseline_by": "eval_id"}):
        found = ok(api.get("/check", **required))
        assert found["scope"].startswith("eval new")
        assert " is worse than " in found["results"][0]["found"]


@pytest.mark.parametrize("dated", STRAYS)
def test_stray_dates_steer_neither_the_gate_nor_compare(api, two_nights, dated):
    strays = [("old", "v1"), ("other", "v3")]
    api.add_runs(
        *two_nights,
        *(answer(e, "Eh?", eval_id=e, prompt_version=v, started_at=dated) for e, v in strays),
    )
    assert_the_failing_build_is_judged(api)
    assert "v2 is worse than v1" in api.page("/compare")
    assert "new is worse than old" in api.page("/compare", by="eval_id")


def test_an_evals_own_stray_dates_do_not_hide_the_previous_one(api, two_nights):
    api.add_runs(
        *two_nights,
        *(answer(at, "Eh?", eval_id="new", prompt_version="v2", started_at=at) for at in STRAYS),
    )
    assert_the_failing_build_is_judged(api)


@pytest.mark.parametrize("hours_ago", [1, 28])
def test_a_run_that_was_dated_ahead_is_not_latest_once_its_day_comes(
    api, store, two_nights, hours_ago
):
    stray = answer(
        "stray", "Eh?", eval_id="old", prompt_version="v1", started_at=ago(hours=hours_ago)
    )
    api.add_runs(stray, *two_nights)
    received(store, now() - timedelta(hours=40), "stray")
    assert_the_failing_build_is_judged(api)


def test_with_only_doubtful_evals_the_last_received_is_latest(api):
    api.add_runs(
        *(refusal(e, eval_id=e, started_at=at) for e, at in zip("ab", STRAYS[::-1], strict=True))
    )
    assert api.ids(eval_id="latest") == ["b"]
    for path in ("/", "/compare", "/fixes", "/review"):
        api.page(path)


def test_the_default_series_leaves_them_out_and_says_so(api, store):
    dates = [ago(days=3), ago(days=1), *STRAYS]
    api.add_runs(*(refusal(n, started_at=at) for n, at in enumerate(dates)))
    found = ok(api.get("/metrics/series"))
    assert [point["runs"] for point in found["series"][0]["points"]] == [1, 0, 1]
    assert (found["left_out"], api.metrics()["runs"]) == (2, 4)
    asked = {"from": "2099-06-01", "to": "2099-06-02"}
    assert [point["runs"] for point in api.points(**asked)] == [1]
    with store.project("default").read() as tx:
        assert count_doubtful_times(tx, RunFilters()) == 2
        assert [each.isoformat() for each in time_extent(tx, RunFilters())] == dates[:2]


def test_retention_goes_by_when_they_were_received(api, store):
    api.add_runs(
        *(refusal(f"{age}{n}", started_at=at) for n, at in enumerate(STRAYS) for age in "abc"),
        refusal("imported", started_at=ago(days=3000)),
    )
    received(store, now() - timedelta(days=40), "b0", "b1")
    received(store, now() - timedelta(days=100), "c0", "c1")
    limits = {"drop_text_after_days": 30, "delete_after_days": 90}
    for dry_run in (True, False):
        done = Pruning(store, "default", limits, dry_run=dry_run).finish().projects["default"]
        assert (done["runs_deleted"], done["texts_dropped"]) == (3, 2)
    assert api.ids() == ["a0", "a1", "b0", "b1"]
    assert api.ids(q="gold") == ["a0", "a1"]


def test_the_check_warns_of_an_eval_that_it_passed_over_and_judges_it_when_named(api):
    add_questions(api, 10)
    api.add_runs(*pass_over(10, "v1", "old"))
    api.add_runs(*pass_over(10, "v2", "new", refusing=range(10), started_at=ago(days=-3)))
    (warning,) = ok(api.get("/check"))["warnings"]
    assert warning.startswith("Eval new received a run since, but its time is doubtful.")
    named = ok(api.get("/check", eval_id="new", baseline="previous", baseline_by="eval_id"))
    assert named["results"][0]["found"].startswith("new is worse than old")
    assert named["warnings"] == []
