"""Seeded properties, on random but awkward traffic."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from demur.storage.store import Store
from tests.support.api import item, ok
from tests.support.recount import assert_consistent

# The clocks change in Europe on 29 March, and by half an hour on Lord Howe on 5 April.
START = datetime(2026, 3, 27, tzinfo=UTC)
ZONES = ["UTC", "Europe/Paris", "Asia/Kathmandu", "Australia/Lord_Howe", "America/St_Johns"]
VERDICTS = ["true_refusal", "false_refusal", "correct_answer", "missed_refusal", "unsure"]


def moment(rng):
    return START + timedelta(minutes=15 * rng.randrange(4 * 24 * 11), seconds=rng.choice([-1, 0]))


def random_run(rng, number):
    return {
        "id": f"r{number}",
        "input": f"Question {rng.randrange(8)}?",
        "output": rng.choice(["yes", "no", None]),
        "outcome": rng.choice(["answered", "refused", "refused", "partial", "error", None]),
        "context": rng.choice([None, [], ["yes"], ["no"]]),
        "agent": rng.choice(["a", "b", None]),
        "tags": ["all"],
        "started_at": moment(rng).isoformat(),
        "golden_id": rng.choice([None, None, None, f"g{rng.randrange(8)}"]),
        "conversation_id": rng.choice([None, None, f"c{rng.randrange(4)}"]),
        "retry_of": f"r{rng.randrange(number)}" if number and rng.random() < 0.2 else None,
    }


def random_item(rng, number):
    return item(
        f"g{number}",
        f"question {rng.randrange(8)}",
        answerable=rng.random() < 0.6,
        answers=rng.choice([[], ["yes"]]),
        evidence=rng.choice([[], ["yes"]]),
        context=rng.choice([None, "yes"]),
        effective_from=rng.choice([None, None, moment(rng).isoformat()]),
    )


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


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_arrival_changes_nothing(api, store, seed):
    rng = random.Random(seed)
    arrivals = [(api.add_runs, random_run(rng, n)) for n in range(30)]
    arrivals += [(api.add_items, random_item(rng, n)) for n in range(8)]
    results = []
    for project in ("one", "two"):
        for add, record in rng.sample(arrivals, len(arrivals)):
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


@pytest.mark.parametrize("seed", range(3))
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
