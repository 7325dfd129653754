import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa

from demur.storage.store import Store
from demur.storage.tables import alert_deliveries, findings
from tests.support.api import ok, refusal
from tests.support.receiver import receiving
from tests.support.server import serving
from tests.support.steps import blocked
from tests.support.team import PASSWORD, new_person
from tests.support.traffic import Traffic, varied_run
from tests.support.waiting import until

pytestmark = pytest.mark.parametrize(
    "kind", ["postgres", pytest.param("sqlite", marks=pytest.mark.thorough)]
)


def at_once(call, *arguments):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(call, *arguments))


@pytest.fixture
def database(new_database):
    return new_database(migrated=False)


@pytest.fixture
def replicas(database):
    """Two servers that start together on an empty database, and so both try to migrate it."""
    env = {"DEMUR_ALERT_NETWORKS": "127.0.0.1"}
    with ExitStack() as stack:
        yield at_once(lambda _: stack.enter_context(serving(database, env=env)), range(2))


@pytest.fixture
def store(database, replicas):
    with closing(Store.open(database)) as opened:
        yield opened


def test_two_replicas_share_the_work_and_one_outlives_the_other(database, replicas, store):
    apis, traffic = [server.api() for server in replicas], Traffic()

    shared = [varied_run(f"shared-{n}", n) for n in range(120)]
    batches = [random.Random(seed).sample(shared, 80) for seed in range(8)]
    receipts = at_once(lambda api, batch: api.add_runs(*batch), apis * 4, batches)
    distinct = {run["id"] for batch in batches for run in batch}
    assert sum(receipt["accepted"] for receipt in receipts) == len(distinct)

    leased = at_once(lambda api, n: api.lease(f"reviewer {n}"), apis * 6, range(12))
    assert len(set(leased) - {None}) == 12
    assert apis[1].lease("reviewer 0") == leased[0]

    with traffic.flowing(*replicas):
        at_once(lambda api: api.add_runs(*[blocked()] * 20), apis)
        traffic.wait_for_more()
        replicas[0].kill()
        traffic.wait_for_more()
    until(lambda: ok(apis[1].get("/checks"))["waiting"] == 0)
    with store.read() as session:
        found = session.scalars(sa.select(sa.func.count(findings.c.id)).group_by(findings.c.run_id))
        assert list(found) == [4] * 40
    assert traffic.refusals == []
    traffic.assert_kept(database)


def test_each_alert_is_sent_once_and_guesses_are_counted_together(replicas, store):
    apis = [server.api() for server in replicas]
    apis[0].add_runs(refusal("r"))
    with receiving() as receiver:
        hook = {"name": "on-call", "kind": "webhook", "url": receiver.url}
        rules = []
        for api in apis * 4:
            rule = {"kind": "backlog", "threshold": 1, "min_runs": 1}
            rule["destination_id"] = ok(api.post("/alerts/destinations", hook))["id"]
            rules.append(ok(api.post("/alerts/rules", rule))["id"])
        assert sorted(json.loads(receiver.take()[0])["data"]["rule_id"] for _ in rules) == rules
        until(lambda: all(d["status"] == "delivered" for d in _deliveries(apis[0])))
        with store.read() as session:
            assert list(session.scalars(sa.select(alert_deliveries.c.attempts))) == [1] * 8
        assert receiver.requests.empty()

    def sign_in(api, email="admin@example.com", password="a wrong guess"):
        return api.http.post("/sign-in", data={"email": email, "password": password})

    new_person(store, "admin")
    assert [api.get("/runs").status_code for api in apis] == [401, 401]
    token = sign_in(replicas[0].api(), password=PASSWORD).cookies["demur_sign_in"]
    assert apis[1].signed_in(token).ids() == ["r"]
    assert sorted(r.status_code for r in at_once(sign_in, apis * 6)) == [401] * 5 + [429] * 7


def _deliveries(api):
    return ok(api.get("/alerts/deliveries"))["items"]
