"""What is read from the rollups, or from a sample, against the same read from every run.

No rollup knows tags, so the filter `tag=all` takes the long way to the same runs.
"""

import random
from collections import Counter

import pytest

from demur.review import random_draw
from demur.review.pools import Kind
from demur.review.sizes import read_sizes
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Verdict
from demur.storage.tables import Pool
from tests.support.api import answer, ok, refusal
from tests.support.awkward import VERDICTS, ZONES, moment, random_item, random_run
from tests.support.needs import sqlite_unless_thorough
from tests.support.recount import assert_consistent


def some_filters(rng):
    start, end = sorted([moment(rng).isoformat(), moment(rng).isoformat()])
    return (
        rng.choice([{}, {"from": start}, {"from": start, "to": end}])
        | rng.choice([{}, {"agent": "a"}, {"agent": "(none)"}])
        | rng.choice([{}, {}, {"outcome": "refused"}, {"verdict": "false_refusal"}])
    )


def pages(api, **filters):
    ids, cursor = [], ""
    while cursor is not None:
        page = ok(api.get("/runs", limit=17, cursor=cursor, **filters))
        ids, cursor = ids + [run["id"] for run in page["items"]], page["next"]
    return ids, page["total"]


def test_figures_lists_and_pools_are_those_of_the_runs_themselves(api, store):
    rng = random.Random(0)
    ok(api.patch("/settings", {"second_review_share": 0.4}))
    api.add_items(*(random_item(rng, n) for n in range(4)))
    api.add_runs(*(random_run(rng, n) for n in range(200)))
    for _ in range(30):
        reviewer = rng.choice("abc")
        leased = api.lease(reviewer, kind=rng.choice(["refusals", "answers"]))
        api.label(leased, rng.choice(VERDICTS), reviewer=reviewer)
    api.lease("b")
    assert_consistent(store)
    for verdict in [*Verdict, "none"]:
        assert api.ids(verdict=verdict) == api.ids(verdict=verdict, tag="all")
    for _ in range(6):
        filters = some_filters(rng)
        assert pages(api, **filters) == pages(api, **filters, tag="all")
        filters |= {"interval": "week", "tz": rng.choice(ZONES)}
        assert api.points(**filters) == api.points(**filters, tag="all")
        short = RunFilters.model_validate(filters)
        with store.project().read() as tx:
            for kind in Kind:
                long = short.replace(tag=["all"])
                assert read_sizes(tx, "a", kind, short) == read_sizes(tx, "a", kind, long)


def test_a_long_series_places_runs_as_a_short_one_does(api, monkeypatch):
    rng = random.Random(0)
    api.add_runs(*(random_run(rng, n) for n in range(100)))
    asked = [{"interval": "hour", "tz": zone} | some_filters(rng) for zone in ZONES]
    monkeypatch.setattr("demur.queries.counts._MOST_BOUNDS_IN_SQL", 10_000)
    by_bounds = [api.points(**filters) for filters in asked]
    assert any(point["runs"] for points in by_bounds for point in points)
    monkeypatch.setattr("demur.queries.counts._MOST_BOUNDS_IN_SQL", 0)
    assert [api.points(**filters) for filters in asked] == by_bounds


@pytest.mark.parametrize("most_counted", [5, 10_000])
def test_a_search_finds_the_newest_runs_however_common_its_word(api, monkeypatch, most_counted):
    monkeypatch.setattr("demur.queries.run_list._MOST_COUNTED", most_counted)
    monkeypatch.setattr("demur.storage.search._MIN_GAP", 10)
    rng = random.Random(0)
    started = {n: 1_770_000_000 + n * 60 for n in range(400)}
    words = {n: ["common"] + ["old"] * (n < 30) + ["some"] * (n % 9 == 0) for n in started}
    order = rng.sample(list(started), len(started))
    api.add_runs(*(refusal(n, " ".join(words[n]), started_at=started[n]) for n in order))
    for word in ("common", "old", "some"):
        expected = [str(n) for n in reversed(started) if word in words[n]]
        first = ok(api.get("/runs", q=word, limit=3))
        second = ok(api.get("/runs", q=word, limit=3, cursor=first["next"]))
        assert [run["id"] for run in first["items"] + second["items"]] == expected[:6]
        assert first["total"] == min(len(expected), most_counted)


@sqlite_unless_thorough
@pytest.mark.parametrize("few", [0, 200], ids=["by trying keys", "by counting off"])
def test_every_run_of_a_pool_has_the_same_chance(api, store, monkeypatch, few):
    monkeypatch.setattr(random_draw, "_LARGEST_FOR_OFFSET", few)
    random.seed(0)
    # A run after a long gap, in keys or in time, must not be favoured.
    api.add_runs(
        refusal("a", started_at="2026-01-01"),
        *(answer(None) for _ in range(60)),
        *(refusal(name, started_at="2026-03-01") for name in "bcd"),
    )
    with store.project().read() as tx:
        drawn = Counter(
            random_draw.draw_run(tx, Pool.UNJUDGED, 4, RunFilters(), [])[0] for _ in range(240)
        )
    assert len(drawn) == 4
    assert all(40 <= times <= 80 for times in drawn.values())


def test_a_sample_of_the_unjudged_runs_gives_nearly_the_exact_estimate(api, monkeypatch):
    api.add_runs(*(refusal(None, agent="ab"[n % 2]) for n in range(3000)))
    for verdict in ["true_refusal"] * 8 + ["false_refusal"] * 2:
        api.label(api.lease(), verdict)
    api.add_runs(*(refusal(None, agent="a") for _ in range(120)))

    def read():
        estimates = api.metrics()["estimates"]["refusal_accuracy"]
        return estimates, api.metrics(agent="a")["unsampled"]["refusals"]

    monkeypatch.setattr("demur.metrics.estimates.strata._MOST_COUNTED", 0)
    monkeypatch.setattr("demur.metrics.estimates.unjudged_runs._MOST_READ", 10_000)
    exact, unsampled = read()
    assert unsampled > 0
    for most_read in (600, 80):
        monkeypatch.setattr("demur.metrics.estimates.unjudged_runs._MOST_READ", most_read)
        assert read()[0] == pytest.approx(exact, abs=6 / most_read)
    monkeypatch.setattr("demur.metrics.estimates.unjudged_runs._MOST_READ", 600)
    assert read()[1] == pytest.approx(unsampled, rel=0.15)
