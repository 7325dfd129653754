"""Every released database opens whole in today's demur."""

import json
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from demur import grading
from demur.errors import DemurError
from demur.findings.runner import check_next
from demur.storage.engine import open_engine, parse_url
from demur.storage.store import Store
from tests.support import spans
from tests.support.api import item, ok, refusal
from tests.support.recount import assert_consistent
from tests.upgrades.answers import ask, differences, opened
from tests.upgrades.dumps import dump, load

RELEASES = sorted(Path(__file__).with_name("released").glob("[0-9]*"))
# In the upgrade notes: confidence takes 20 judged refusals.
_CORRECTED = re.compile(r"health.(confident was True|labels_to_settle was 1?\d, and is 1\d$)")
# A migration may build these afresh. The searches and the recount vouch for them.
_DERIVED = ("alembic_version", "rollup", "run_search")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def old(new_database, release, kind):
    database = new_database(migrated=False)
    load(database, (release / f"{kind}.sql").read_text(encoding="utf-8"))
    return database


def test_a_released_database_opens_whole_and_goes_on_working(old, release, kind):
    secrets, *recorded = map(json.loads, (release / f"{kind}.jsonl").read_bytes().splitlines())
    columns = _columns(old)
    before = _rows(old, columns)
    with opened(old) as anyone:
        after = _rows(old, columns)
        # An upgrade may queue jobs of its own.
        assert after | {"job": after["job"] & before["job"]} == before
        api, store = anyone.using(secrets["keys"]["admin"]), anyone.http.app.state.store
        assert _changed_answers(api, recorded) == []
        _assert_the_waiting_job_is_done(api, store)
        _assert_writes_go_on(api, store)
        _assert_secrets_hold(anyone, secrets)


def _changed_answers(api, recorded):
    return [
        difference
        for line in recorded
        for difference in differences(line["answer"], ask(api, line["question"]), line["question"])
        if not _CORRECTED.search(difference)
    ]


def _assert_the_waiting_job_is_done(api, store):
    assert api.verdict("waiting") is None
    grading.catch_up(store.project())
    grading.finish_upgrade(store.project())
    assert api.verdict("waiting") == "false_refusal"
    assert_consistent(store)
    assert_consistent(store, "other")


def _assert_writes_go_on(api, store):
    runs = api.metrics()["runs"]
    repeat = refusal("waiting", "Do you ship to Oslo?", started_at="2026-03-04T09:00:00Z")
    receipt = api.add_runs(repeat, refusal("new", "A refund in Lima?", tags=["vip"]))
    assert (receipt["accepted"], receipt["duplicates"]) == (1, 1)
    api.add_items(item("g-lima", "A refund in Lima?", answerable=False))
    assert api.verdict("new") == "true_refusal"
    api.label("sealed", "true_refusal", reviewer="second")
    assert api.verdict("sealed") == "true_refusal"
    api.label(api.lease("third", agent="queue"), "true_refusal", reviewer="third")
    spans.send(api, spans.span(5, "TOOL", {"tool.name": "late"}))
    assert api.run(spans.TRACE)["steps"][-1]["name"] == "late"
    assert (api.ids(q="refund"), api.ids(tag="vip")) == (["full", "new"], ["full", "new"])
    ok(api.delete("/runs/full"))
    assert (api.ids(q="refund"), api.ids(tag="vip")) == (["new"], ["new"])
    while check_next(store):
        pass
    assert (api.metrics()["runs"], api.run("new")["checked"]) == (runs, True)
    assert_consistent(store)


def _assert_secrets_hold(anyone, secrets):
    keys = secrets["keys"]
    assert anyone.get("/runs").status_code == 401
    assert anyone.using(keys["revoked"]).get("/runs").status_code == 401
    assert anyone.using(keys["other"]).ids() == ["full"]
    form = {name: secrets[name] for name in ("email", "password")}
    headers = {"Sec-Fetch-Site": "same-origin"}
    anyone.http.post("/sign-in", data=form, headers=headers, follow_redirects=False)
    assert "new" in anyone.ids()


def _columns(database):
    engine = open_engine(parse_url(database))
    found = sa.inspect(engine).get_multi_columns()
    engine.dispose()
    return {
        # The marks are packed anew by an upgrade, and are checked against a recount.
        table: [c["name"] for c in columns if (table, c["name"]) != ("subtotal", "marks")]
        for (_, table), columns in found.items()
        if not table.startswith(_DERIVED)
    }


def _rows(database, columns):
    engine, rows = open_engine(parse_url(database)), {}
    with engine.connect() as connection:
        for table, names in columns.items():
            query = sa.select(sa.table(table, *map(sa.column, names)))
            rows[table] = Counter(map(repr, connection.execute(query)))
    engine.dispose()
    return rows


def test_a_database_from_a_newer_version_is_refused_untouched(database, kind):
    with closing(Store.open(database)) as store, store.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
        session.execute(sa.text("DELETE FROM project"))  # Opening would put `default` back.

    def contents():
        if kind == "postgres":
            return dump(database)
        folder = Path(database.removeprefix("sqlite:///")).parent
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    before = contents()
    with pytest.raises(DemurError, match="left untouched: upgrade demur"):
        Store.open(database)
    assert contents() == before


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"a": [1, 0.5], "added": 1}, []),
        ({}, [".a is gone"]),
        ({"a": [1]}, [".a was [1, 0.5], and is [1]"]),
        ({"a": [True, 0.51]}, [".a[0] was 1, and is True", ".a[1] was 0.5, and is 0.51"]),
    ],
)
def test_an_answer_may_only_gain_fields(new, expected):
    assert list(differences({"a": [1, 0.5]}, new)) == expected
