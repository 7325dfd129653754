"""Seeded properties, on random but awkward traffic."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest

from demur.storage.store import Store
from tests.support.api import ok
from tests.support.awkward import VERDICTS, ZONES, moment, random_item, random_run
from tests.support.needs import thorough
from tests.support.recount import assert_consistent


@pytest.mark.parametrize("seed", range(3))
def test_buckets_add_up_to_totals_and_equal_a_count_by_hand(api, seed):
    rng = random.Random(seed)
    api.add_items(*(random_item(rng, n) for n in range(6)))
    api.add_runs(*(random_run(rng, n) for n in range(300)))
    every = ok(api.get("/runs", limit=1000))["items"]
    for _ in range(8):
        start, end = sorted([moment(rng), moment(rng)])
        filters = {"from": start.isoformat(), "to": end.isoformat()}
        filters |= rng.choice([{}, {}, {"tag": "all"}])
        interval = rng.choice(["hour", "day", "week", "month"])
        points = api.points(interval=interval, tz=rng.choice(ZONES), **filters)
        edges = [datetime.fromisoformat(point["start"]) for point in points] + [end]
        for point, first, last in zip(points, edges, edges[1:], strict=False):
            inside = [
                run
                for run in every
                if max(first, start) <= datetime.fromisoformat(run["started_at"]) < last
            ]
            assert +Counter(point["outcomes"]) == Counter(run["outcome"] for run in inside)
            assert +Counter(point["verdicts"]) == Counter(
                r["verdict"] for r in inside if r["verdict"]
            )
        assert sum(point["runs"] for point in points) == api.metrics(**filters)["runs"]


@pytest.mark.parametrize("seed", [0, 1, thorough(2), thorough(3)])
def test_the_order_of_arrival_changes_nothing(api, store, seed):
    rng = random.Random(seed)
    prepared_runs = [(api.add_runs, random_run(rng, n)) for n in range(30)]
    prepared_runs += [(api.add_items, random_item(rng, n)) for n in range(8)]
    results = []
    for project in ("one", "two"):
        for add, record in rng.sample(prepared_runs, len(prepared_runs)):
            add(record, project=project)
        runs = ok(api.get("/runs", project=project))["items"]
        results.append(({run["id"]: run for run in runs}, api.metrics(project=project)))
        assert_consistent(store, project)
    assert results[0] == results[1]
    assert any(results[0][1]["verdicts"].values())


def make_a_change(api, rng, runs):
    name, golden = rng.choice(runs)["id"], rng.randrange(8)
    label = {"verdict": rng.choice(VERDICTS), "reviewer": rng.choice("ab")}
    label["id"] = f"{name}-{label['verdict']}-{label['reviewer']}"
    changes = [
        lambda: api.post("/runs", rng.sample(runs, 10)),
        lambda: api.post("/golden-sets/main/items", random_item(rng, golden)),
        lambda: api.post(f"/runs/{name}/labels", label),
        lambda: api.delete(f"/labels/{label['id']}"),
        lambda: api.delete(f"/runs/{name}"),
        lambda: api.delete(f"/golden-sets/main/items/g{golden}"),
    ]
    return rng.choices(changes, [3, 3, 4, 1, 2, 1])[0]()


def make_changes(api, rng, runs, count):
    for _ in range(count):
        reply = make_a_change(api, rng, runs)
        assert reply.status_code in (200, 204, 404), reply.text


@pytest.mark.parametrize("seed", [0, 1, thorough(2)])
def test_aggregates_equal_a_recount_after_any_changes(api, store, seed):
    rng = random.Random(seed)
    runs = [random_run(rng, n) for n in range(25)]
    for _ in range(8):
        make_changes(api, rng, runs, 8)
        assert_consistent(store)


def test_aggregates_equal_a_recount_after_concurrent_changes(server, database):
    runs = [random_run(random.Random(n), n) for n in range(80)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: make_changes(server.api(), random.Random(n), runs, 40), range(6)))
    with closing(Store.open(database)) as store:
        assert_consistent(store)
    assert server.api().verdicts()
