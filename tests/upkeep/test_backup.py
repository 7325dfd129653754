import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from demur.errors import DemurError
from demur.formats.json_records import Record
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import Store
from demur.upkeep import backup
from tests.support.api import refusal
from tests.support.needs import ROOT
from tests.support.postgres import find_binaries
from tests.support.recount import assert_consistent
from tests.upgrades.answers import opened
from tests.upgrades.dumps import load
from tests.upkeep.documented import follow


@pytest.fixture
def live(sqlite):
    """A database that is open, with its latest runs still in the log."""
    with closing(Store.open(sqlite)) as store:
        post(store, "a", "b")
        yield store


def post(store, *names):
    ingest(store.project(), [Record(refusal(name)) for name in names], Settings())


def names_in(directory):
    return sorted(file.name for file in directory.iterdir())


def ids_in(file):
    with closing(sqlite3.connect(file)) as connection:
        return sorted(name for (name,) in connection.execute("SELECT external_id FROM run"))


def test_a_backup_is_of_one_moment_while_writes_go_on(live, sqlite, tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "_PAGES_A_STEP", 20)
    file, steps = tmp_path / "out" / "copy.db", []
    file.parent.mkdir()

    def write_between_steps(done, _total):
        assert not file.exists()
        steps.append(done)
        post(live, f"late-{done}")

    made = backup.back_up(sqlite, file, on_progress=write_between_steps)

    assert len(steps) > 2
    assert (made.runs, ids_in(file)) == (2, ["a", "b"])
    assert len(ids_in(tmp_path / "demur.db")) == 2 + len(steps)
    assert (names_in(file.parent), file.stat().st_mode & 0o777) == (["copy.db"], 0o600)


def test_the_documented_restore_survives_the_log_that_a_crash_left(demur, live, tmp_path):
    crashed = tmp_path / "crashed"
    (crashed / "backups").mkdir(parents=True)
    assert "Backed up 2 runs" in demur("backup", crashed / "backups/monday.db").stdout
    post(live, "regretted")
    for file in tmp_path.glob("demur.db*"):
        shutil.copy(file, crashed)
    careless = shutil.copytree(crashed, tmp_path / "careless")
    shutil.copy(careless / "backups/monday.db", careless / "demur.db")
    assert "regretted" in ids_in(careless / "demur.db")

    follow("Restoring SQLite", crashed)

    with opened(f"sqlite:///{crashed}/demur.db") as api:
        api.add_runs(refusal("new"))
        assert api.ids(q="gold") == ["a", "b", "new"]
        assert_consistent(api.http.app.state.store)


def test_a_backup_before_an_upgrade_migrates_nothing(demur, sqlite, tmp_path):
    load(sqlite, (ROOT / "tests/upgrades/released/0001/sqlite.sql").read_text(encoding="utf-8"))
    before = (tmp_path / "demur.db").read_bytes()
    assert json.loads(demur("backup", "old.db", "--json").stdout)["schema"] == "0001"
    assert (tmp_path / "demur.db").read_bytes() == before
    assert names_in(tmp_path) == ["demur.db", "old.db"]


def test_a_backup_replaces_nothing_that_it_should_not(demur, live, tmp_path):
    Path("earlier.db").write_text("precious")
    Path("crashed.db-wal").touch()
    Path("alias.db").symlink_to("demur.db")
    os.link("demur.db", "twin.db")
    refused = {
        ("earlier.db",): "pass --overwrite",
        ("demur.db", "--overwrite"): "the database itself",
        ("demur.db-wal", "--overwrite"): "the database itself",
        ("alias.db", "--overwrite"): "the database itself",
        ("twin.db", "--overwrite"): "the database itself",
        ("crashed.db",): "would corrupt",
        (".", "--overwrite"): "not a file",
        ("nowhere/new.db",): "no directory",
        ("new.db", "--database", "sqlite:///typo.db"): "no database at",
        ("new.db", "--database", "sqlite:///earlier.db"): "cannot be read as a demur database",
    }
    files = names_in(tmp_path)
    for arguments, message in refused.items():
        result = demur("backup", *arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert (names_in(tmp_path), Path("earlier.db").read_text()) == (files, "precious")
    assert demur("backup", "earlier.db", "--overwrite").exit_code == 0
    assert ids_in("earlier.db") == ["a", "b"]


def test_a_name_that_is_taken_during_the_backup_is_not_overwritten(live, sqlite, tmp_path):
    file = tmp_path / "copy.db"
    with pytest.raises(DemurError, match="exists"):
        backup.back_up(sqlite, file, on_progress=lambda *_: file.write_text("precious"))
    assert file.read_text() == "precious"


def test_a_damaged_database_does_not_replace_a_good_backup(demur, live, tmp_path):
    demur("backup", "good.db")
    good = Path("good.db").read_bytes()
    with closing(sqlite3.connect("demur.db")) as connection:
        where = "SELECT rootpage FROM sqlite_schema WHERE name = 'run_body'"
        (page,) = connection.execute(where).fetchone()
    Path("damaged.db").write_bytes(good[: (page - 1) * 4096] + bytes(4096) + good[page * 4096 :])
    result = demur("backup", "good.db", "--overwrite", "--database", "sqlite:///damaged.db")
    assert (result.exit_code, "No backup was made" in result.stderr) == (2, True)
    assert (Path("good.db").read_bytes(), list(tmp_path.glob(".*"))) == (good, [])


def test_on_postgres_it_gives_the_command_without_the_password(demur):
    result = demur("backup", "my.dump", "--database", "postgresql://me:hunter2@localhost/demur")
    assert result.exit_code == 2
    assert "pg_dump --format=custom --file=my.dump postgresql://me@localhost/demur" in result.stderr


def test_the_documented_postgres_backup_restores(postgres, tmp_path):
    old, new = postgres.database(), postgres.database(migrated=False)
    path = f"{find_binaries()}{os.pathsep}{os.environ['PATH']}"
    with closing(Store.open(old)) as store:
        post(store, "a", "b")
        follow("Backing up Postgres", tmp_path, DEMUR_DATABASE=old, PATH=path)
    assert (tmp_path / "demur.dump").stat().st_mode & 0o777 == 0o600
    follow("Restoring Postgres", tmp_path, NEW_DATABASE=new, PATH=path)
    with opened(new) as api:
        api.add_runs(refusal("new"))
        assert api.ids(q="gold") == ["a", "b", "new"]
        assert_consistent(api.http.app.state.store)
