import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from demur.golden.edits import save_items
from demur.rules.golden_item import Item
from demur.storage import jobs
from demur.storage.store import Store
from demur.storage.tables import Job
from tests.support.api import item, refusal


def test_regrading_that_a_crash_left_undone_is_finished_by_the_worker(api, store):
    api.add_runs(refusal("r"))
    with store.project().write() as tx:
        save_items(tx, "main", [Item(**item("g"))], "someone")
    deadline = time.monotonic() + 30
    while not api.verdict("r") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert api.verdict("r") == "false_refusal"


def test_a_job_that_fails_is_rolled_back_put_off_and_blocks_no_other(database):
    def move_band(tx, payload):
        tx.project.healthy_from -= payload["by"]
        tx.session.flush()
        if payload["fails"]:
            raise RuntimeError

    with closing(Store.open(database)) as store:
        with store.project().write() as tx:
            jobs.enqueue(tx, "move", [{"by": 0.1, "fails": True}, {"by": 0.01, "fails": False}])
        assert [jobs.do_next(store, {"move": move_band}) for _ in range(2)] == [True, True]
        with store.project().read() as tx:
            assert tx.project.healthy_from == pytest.approx(0.94)
            left = [(job.attempts, job.last_error) for job in tx.values(sa.select(Job))]
            assert left == [(1, "RuntimeError")]


def test_a_failed_commit_is_never_acknowledged(api, store):
    def fail(_connection):
        raise sa.exc.OperationalError("COMMIT", None, OSError("disk full"))

    sa.event.listen(store.engine, "commit", fail)
    reply = api.post("/runs", refusal("r"))
    sa.event.remove(store.engine, "commit", fail)
    assert (reply.status_code, reply.headers["retry-after"], api.ids()) == (503, "5", [])
