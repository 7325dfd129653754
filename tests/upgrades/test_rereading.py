"""The jobs that read and compress an earlier release's runs, and the product while they wait."""

import json
from contextlib import contextmanager
from unittest.mock import patch

import pytest
import sqlalchemy as sa

from demur.server import _background_tasks
from demur.settings import Settings
from demur.storage.bodies import load_bodies
from demur.storage.engine import open_engine, parse_url
from demur.storage.tables import jobs, run_bodies, runs, spans
from demur.upkeep.prune import Pruning
from tests.support.api import ok, refusal
from tests.support.kept import all_that_is_kept
from tests.support.recount import assert_consistent
from tests.support.spans import TRACE, send, span
from tests.upgrades.answers import opened
from tests.upgrades.dumps import load
from tests.upgrades.test_old_databases import RELEASES

RELEASE = RELEASES[1]
PROMPT = "It is 2026-03-04 09:00. " + "Be brief. " * 300
# Its row and its search terms are those of "Do you ship to Oslo?", as if it had been misread.
MISREAD = {
    "id": "waiting",
    "messages": [{"from": "human", "value": "Can I pay in gold?"}],
    "system_prompt": PROMPT,
    "outcome": "refused",
}
BORROWER = {"id": "borrowed", "output": "30 days. " * 300, "golden_id": "g-return"}


@pytest.fixture
def anyone(new_database, kind):
    """Just upgraded from 0003, with no job done. A step takes 10 runs."""
    database = new_database(migrated=False)
    load(database, (RELEASE / f"{kind}.sql").read_text(encoding="utf-8"))
    with _connected(database) as connection:
        for body in (MISREAD, BORROWER):
            key = sa.select(runs.c.id).where(runs.c.external_id == body["id"]).scalar_subquery()
            its = sa.update(run_bodies).where(run_bodies.c.run_id == key)
            connection.execute(its.values(posted=json.dumps(body)))
    with opened(database) as anyone, patch("demur.storage.bodies._RUNS_A_STEP", 10):
        yield anyone


@pytest.fixture
def store(anyone):
    return anyone.http.app.state.store


@pytest.fixture
def api(anyone, kind):
    secrets = json.loads((RELEASE / f"{kind}.jsonl").read_bytes().splitlines()[0])
    return anyone.using(secrets["keys"]["admin"])


@contextmanager
def _connected(database):
    engine = open_engine(parse_url(database))
    with engine.begin() as connection:
        yield connection
    engine.dispose()


def values(store, query):
    with store.read() as session:
        return session.scalars(query).all()


def bodies(store):
    with store.project().read() as tx:
        return load_bodies(tx, tx.values(sa.select(runs.c.id)))


def test_every_run_is_read_again_and_compressed_while_search_and_writes_go_on(api, store):
    before, sizes = bodies(store), api.ids(q="size")
    ok(api.delete(f"/runs/{sizes.pop()}"))
    api.add_runs(refusal("new", "Any news?", system_prompt=PROMPT.replace("09:00", "17:45")))
    do_job = _background_tasks(store, Settings())["jobs"]
    while do_job():
        assert [api.ids(q=word) for word in ("size", "news")] == [sizes, ["new"]]

    assert values(store, sa.select(jobs.c.kind)) == []
    assert not sa.inspect(store.engine).has_table("run_search_old")
    assert (api.ids(q="oslo"), "waiting" in api.ids(q="gold")) == ([], True)
    assert api.run("waiting")["golden"]["id"] == api.run("e2-gold")["golden"]["id"]
    prompts = ok(api.get("/prompts"))["items"]
    assert [each["runs"] for each in prompts if "Be brief" in each["prompt"]] == [2]
    after = bodies(store)
    for key in before.keys() & after.keys():
        assert after[key].transcript == before[key].transcript
        assert after[key].posted == before[key].posted
    redacted = [body for body in after.values() if body.redaction]
    assert [(body.posted["input"], body.redactor.text("a@example.com")) for body in redacted] == [
        ("Write to [email]", "[email]")
    ]
    assert len(values(store, sa.select(run_bodies).where(run_bodies.c.posted == ""))) == 3
    assert set(values(store, sa.select(spans.c.posted))) == {""}
    send(api, span(5, "TOOL", {"tool.name": "late"}))
    assert [step["name"] for step in api.run(TRACE)["steps"]] == ["rates", "late"]
    assert_consistent(store)


@pytest.mark.parametrize("kind", ["sqlite"])
def test_an_erasure_leaves_no_word_in_the_old_index(api, store):
    assert "refund after" in all_that_is_kept(store)
    api.add_runs(refusal("new", "Any news?"))
    ok(api.post("/erasures", {"user_id": "u-1"}))
    assert not sa.inspect(store.engine).has_table("run_search_old")
    assert (api.ids(q="90"), api.ids(q="news"), len(api.ids(q="size"))) == ([], ["new"], 8)


@pytest.mark.parametrize("kind", ["sqlite"])
def test_a_verdict_is_not_frozen_before_its_run_is_read_again(api, store):
    Pruning(store, "default", {"drop_text_after_days": 1}).finish()
    assert api.run("waiting")["input"] is None
    assert api.verdict("waiting") == api.verdict("e2-gold") == "true_refusal"
