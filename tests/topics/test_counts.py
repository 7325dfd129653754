"""Whatever happens to the runs, the daily counts give what counting the runs would."""

import random
from collections import defaultdict
from contextlib import closing
from datetime import timedelta
from itertools import count, pairwise

import pytest
import sqlalchemy as sa

from demur.queries.topics import IS_UNPLACED
from demur.rules.filters import RunFilters
from demur.rules.instants import now
from demur.storage.store import Store
from demur.storage.tables import Topic, runs
from demur.topics.counts import count_cases, read_impacts
from demur.upkeep.postgres_copy import copy_database
from demur.upkeep.prune import Pruning
from tests.support.api import answer, ok, refusal
from tests.support.fixes import place
from tests.support.recount import assert_consistent

QUESTIONS = ("Forgot my passcode", "Pay in gold bars", "Lost parcel", "Exchange fee", "Now what?")
USERS = (None, "ada", "bo", "cy", "di", "ed")


class History:
    """Each public method is one random change."""

    def __init__(self, api, store, seed):
        self._api, self._store, self._rng, self._ids = api, store, random.Random(seed), count()

    def post(self):
        rng, posted = self._rng, []
        for _ in range(12):
            fields = {
                "started_at": (now() - timedelta(days=rng.uniform(0, 6))).isoformat(),
                "user_id": rng.choice(USERS),
                "retry_of": self._run() if rng.random() < 0.15 else None,
                "eval_id": "nightly" if rng.random() < 0.1 else None,
            }
            make = refusal if rng.random() < 0.8 else answer
            posted.append(make(f"r{next(self._ids)}", rng.choice(QUESTIONS), **fields))
        self._api.add_runs(*posted)
        place(self._api)

    def relabel(self):
        for verdict in ("correct_answer", "correct_answer", "false_refusal"):
            label = self._api.label(self._run(), verdict)
        place(self._api)
        if self._rng.random() < 0.5:
            ok(self._api.delete(f"/labels/{label['id']}"))

    def rate(self):
        for rating in ("down", "down", "down", "up"):
            ok(self._api.post(f"/runs/{self._run()}/feedback", {"rating": rating}))

    def merge(self):
        ids = [row["id"] for row in ok(self._api.get("/topics"))["items"]]
        if len(ids) > 2:
            merged, kept = self._rng.sample(ids, 2)
            ok(self._api.post(f"/topics/{merged}/merge", {"into": kept}))

    def delete(self):
        ok(self._api.delete(f"/runs/{self._run()}"))

    def erase(self):
        ok(self._api.post("/erasures", {"user_id": self._rng.choice(USERS[1:])}))

    def expire(self):
        Pruning(
            self._store, "default", {"drop_text_after_days": 4, "delete_after_days": 5}
        ).finish()

    def _run(self):
        return self._rng.choice(self._api.ids() or [None])


def live(api, store, seed, rounds):
    history = History(api, store, seed)
    changes = [name for name in vars(History) if not name.startswith("_")]
    for _ in range(2):
        history.post()
    for name in random.Random(seed).sample(changes * rounds, len(changes) * rounds):
        getattr(history, name)()
        assert_consistent(store)


def assert_reads_match_the_runs(store):
    with store.project().read() as tx:
        counted = sa.select(runs).where(
            runs.c.topic_id > 0,
            runs.c.outcome == "refused",
            runs.c.eval_id == "",
            ~runs.c.superseded,
        )
        refusals = tx.rows(counted)
        assert refusals
        for days in (0.3, 1.5, 2.7, 9):
            filters = RunFilters(source="live", start=now() - timedelta(days=days))
            users = defaultdict(list)
            for run in refusals:
                if run.started_at >= filters.start:
                    users[run.topic_id].append(run.user_id)
            assert {key: its[:3] for key, its in read_impacts(tx, filters).items()} == {
                key: (len(its), len(set(its) - {None}), its.count(None))
                for key, its in users.items()
            }
        edges = [now() - timedelta(days=days) for days in (7, 4.4, 1.2, 0)]
        for key in users:
            times = [run.started_at for run in refusals if run.topic_id == key]
            assert count_cases(
                tx, tx.session.get(Topic, key), RunFilters(source="live"), edges
            ) == [sum(start <= at < end for at in times) for start, end in pairwise(edges)]


@pytest.mark.parametrize(
    ("seed", "rounds"),
    [(0, 2), *(pytest.param(n, 5, marks=pytest.mark.thorough) for n in range(1, 6))],
)
def test_the_counts_follow_every_change(api, store, seed, rounds):
    live(api, store, seed, rounds)
    assert_reads_match_the_runs(store)


@pytest.mark.thorough
@pytest.mark.parametrize("kind", ["sqlite"])
def test_the_counts_are_copied_to_postgres(api, store, postgres):
    live(api, store, seed=7, rounds=1)
    target = postgres.database(migrated=False)
    copy_database(str(store.engine.url), target)
    with closing(Store.open(target)) as copy:
        assert_consistent(copy)
        assert_reads_match_the_runs(copy)


@pytest.mark.parametrize("kind", ["sqlite"])
def test_sqlite_finds_the_waiting_refusals_without_reading_the_others(store):
    waiting = sa.select(sa.func.count()).where(runs.c.project_id == 1, IS_UNPLACED)
    query = waiting.compile(store.engine, compile_kwargs={"literal_binds": True})
    with store.read() as session:
        [step] = session.execute(sa.text(f"EXPLAIN QUERY PLAN {query}"))
    assert "ix_run_unplaced" in step.detail
