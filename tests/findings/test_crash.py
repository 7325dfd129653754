import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import sqlalchemy as sa

from demur.findings.backlog import read_backlog
from demur.findings.runner import catch_up
from demur.storage.store import Store
from demur.storage.tables import findings
from tests.support.steps import blocked

RUNS = 1000


def test_after_a_kill_two_replicas_check_every_run_and_double_nothing(database, server):
    def waiting():
        with store.project().read() as tx:
            return read_backlog(tx).waiting

    with closing(Store.open(database)) as store:
        server.api().add_runs(*[blocked()] * RUNS)
        deadline = time.monotonic() + 60
        while waiting() == RUNS and time.monotonic() < deadline:
            time.sleep(0.01)
        server.process.kill()
        server.process.join()
        assert 0 < waiting() < RUNS

        with ThreadPoolExecutor() as replicas:
            list(replicas.map(catch_up, [store.project()] * 2))
        assert waiting() == 0
        with store.project().read() as tx:
            counts = tx.values(sa.select(sa.func.count(findings.c.id)).group_by(findings.c.run_id))
        assert counts == [4] * RUNS
