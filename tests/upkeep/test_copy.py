import json
import sqlite3
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from demur import grading
from demur.errors import DemurError
from demur.formats.json_records import Record
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import Store
from demur.storage.tables import metadata, runs
from demur.upkeep import bulk_load, postgres_copy
from demur.upkeep.prune import Pruning
from tests.support.api import item, refusal
from tests.support.needs import ROOT
from tests.support.recount import assert_consistent
from tests.upgrades.answers import ask, differences, opened
from tests.upgrades.dumps import dump, load

RELEASED = ROOT / "tests/upgrades/released/0001"
AWKWARD = "tab\t, line\n, back\\slash \\N \\. and 金"


@pytest.fixture
def source(sqlite):
    with closing(Store.open(sqlite)) as store:
        post(store, refusal("a"), refusal("b"))
        yield store


def post(store, *posted):
    ingest(store.project(), [Record(run) for run in posted], Settings())


def every_row(database):
    with closing(Store.open(database)) as store, store.read() as session:
        return {
            name: sorted(map(repr, session.execute(sa.select(table))))
            for name, table in metadata.tables.items()
        }


def ask_postgres(database, query):
    with psycopg.connect(database) as connection:
        return connection.execute(query).fetchall()


def test_one_of_everything_gives_the_same_answers_and_writes_go_on(demur, sqlite, postgres):
    load(sqlite, (RELEASED / "sqlite.sql").read_text(encoding="utf-8"))
    secrets, *recorded = map(json.loads, (RELEASED / "sqlite.jsonl").read_bytes().splitlines())
    questions = [line["question"] for line in recorded] + ["/runs?q=金", "/runs?q=slash"]
    with opened(sqlite) as anyone:
        api, store = anyone.using(secrets["keys"]["admin"]), anyone.http.app.state.store
        api.add_items(item("g-old", "Old?"))
        api.add_runs(refusal("old", "Old?", started_at="2001-01-01T00:00:00Z"))
        Pruning(store, "default", {"drop_text_after_days": 7000}).finish()
        api.add_runs(refusal(AWKWARD[-9:], AWKWARD, confidence=0.1 + 0.2), refusal("gone"))
        with store.read() as session:
            last_key = session.scalar(sa.select(sa.func.max(runs.c.id)))
        api.delete("/runs/gone")
        answers = [ask(api, question) for question in questions]
    target = postgres.database(migrated=False)

    result = demur("copy", "--into", target, "--json")

    assert (result.exit_code, result.stderr) == (0, "")
    assert every_row(target) == every_row(sqlite)
    with opened(target) as anyone:
        api, store = anyone.using(secrets["keys"]["admin"]), anyone.http.app.state.store
        assert list(differences(answers, [ask(api, question) for question in questions])) == []
        grading.catch_up(store.project())
        api.add_runs(refusal("new", "In Lima?", agent="new"))
        api.add_items(item("g-lima", "In Lima?"), to="new")
        api.label(api.lease("x", agent="new"), "true_refusal", reviewer="x")
        assert api.ids(q="lima") == ["new"]
        assert_consistent(store)
    assert ask_postgres(target, "SELECT id FROM run WHERE external_id = 'new'") == [(last_key + 1,)]


def test_the_copy_is_of_one_moment_and_has_the_whole_schema(source, sqlite, postgres, monkeypatch):
    monkeypatch.setattr(bulk_load, "_ROWS_A_COPY", 0)
    monkeypatch.setattr(postgres_copy, "_RUNS_AT_ONCE", 1)
    target, before = postgres.database(), every_row(sqlite)
    copied = postgres_copy.copy_database(
        sqlite, target, lambda done, _: post(source, refusal(done))
    )
    assert (copied.rows["run"], copied.changed_meanwhile) == (2, True)
    assert every_row(target) == before
    assert ask_postgres(target, "SELECT count(*) FROM run_search") == [(2,)]
    for definitions in (
        "SELECT indexdef FROM pg_indexes ORDER BY 1",
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1, 2",
    ):
        assert ask_postgres(target, definitions) == ask_postgres(postgres.database(), definitions)


def test_a_table_that_is_added_later_is_copied_too(source, sqlite, postgres):
    target = postgres.database()
    columns = sa.Column("name", sa.String, primary_key=True), sa.Column("bits", sa.LargeBinary)
    later = sa.Table("later", metadata, *columns, sqlite_with_rowid=False)
    try:
        with closing(Store.open(target)) as store:
            later.create(store.engine)
        later.create(source.engine)
        with source.write() as session:
            session.execute(sa.insert(later).values(name="x", bits=bytes(range(256))))
        postgres_copy.copy_database(sqlite, target)
    finally:
        metadata.remove(later)
    assert ask_postgres(target, "SELECT * FROM later") == [("x", bytes(range(256)))]


def test_a_copy_that_fails_leaves_nothing_and_can_be_run_again(source, sqlite, postgres, tmp_path):
    target = postgres.database()
    empty = every_row(target)

    def set_revision(number):
        with closing(sqlite3.connect(tmp_path / "demur.db")) as connection, connection:
            connection.execute("UPDATE run SET revision = ? WHERE external_id = 'b'", [number])

    set_revision(2**40)
    with pytest.raises(DemurError, match=r"Nothing was copied.* table run.* out of range"):
        postgres_copy.copy_database(sqlite, target)
    assert every_row(target) == empty
    set_revision(1)
    assert postgres_copy.copy_database(sqlite, target).rows["run"] == 2


def test_a_copy_that_comes_up_short_is_not_committed(source, sqlite, postgres, monkeypatch):
    target, load_all = postgres.database(), bulk_load.load

    def lose_the_bodies(connection, table, rows):
        load_all(connection, table, [] if table.name == "run_body" else rows)

    monkeypatch.setattr(bulk_load, "load", lose_the_bodies)
    with pytest.raises(DemurError, match="counts of run_body differed"):
        postgres_copy.copy_database(sqlite, target)
    assert ask_postgres(target, "SELECT id FROM run") == []


@pytest.mark.parametrize(
    ("migrated", "statement"),
    [
        (True, "UPDATE project SET guidelines = 'Ours.'"),
        (True, "INSERT INTO flag VALUES ('demo', 0)"),
        (False, "CREATE TABLE invoice AS SELECT 1"),
    ],
)
def test_a_target_that_holds_data_is_left_untouched(demur, source, postgres, migrated, statement):
    target = postgres.database(migrated)
    load(target, statement)
    before = dump(target)
    result = demur("copy", "--into", target)
    assert (result.exit_code, "already holds data" in result.stderr) == (2, True)
    assert dump(target) == before


def test_the_wrong_kind_of_database_is_explained(demur, postgres, tmp_path):
    target = postgres.database()
    assert "no database at" in demur("copy", "--into", target).stderr
    assert "must be Postgres" in demur("copy", "--into", "sqlite:///new.db").stderr
    assert "must be SQLite" in demur("copy", "--database", target, "--into", target).stderr
    assert list(tmp_path.iterdir()) == []
