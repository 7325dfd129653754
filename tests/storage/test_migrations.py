import re
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command

from demur.errors import DemurError
from demur.settings import MIGRATIONS
from demur.storage.engine import open_engine, parse_url
from demur.storage.migrate import alembic_config, migrate
from demur.storage.store import Store
from tests.support.server import DEMUR


@pytest.fixture
def empty(new_database):
    return new_database(migrated=False)


def test_the_migrations_match_the_models(empty):
    with closing(Store.open(empty)) as store, store.engine.connect() as connection:
        command.check(alembic_config(connection))  # Raises if there is anything to migrate.


def test_replicas_that_start_at_once_all_come_up(empty):
    command = [DEMUR, "report", "--database", empty]
    replicas = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [replica.wait() for replica in replicas] == [0, 0, 0]


def test_an_interrupted_upgrade_leaves_nothing_behind_and_can_be_run_again(empty):
    engine = open_engine(parse_url(empty))

    @sa.event.listens_for(engine, "before_cursor_execute")
    def interrupt(_connection, _cursor, statement, *_):
        if "CREATE TABLE label" in statement:
            raise RuntimeError("power cut")

    with pytest.raises(RuntimeError, match="power cut"):
        migrate(engine)
    assert sa.inspect(engine).get_table_names() == []
    engine.dispose()
    with closing(Store.open(empty)) as store:
        assert "label" in sa.inspect(store.engine).get_table_names()


def test_a_database_from_a_newer_version_is_refused(database):
    with closing(Store.open(database)) as store, store.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DemurError, match="upgrade demur"):
        Store.open(database)


def test_no_migration_imports_the_application_which_is_free_to_change():
    texts = {file.name: file.read_text("utf-8") for file in MIGRATIONS.glob("versions/*.py")}
    assert texts
    importing = re.compile(r"^\s*(from|import) demur\b", re.MULTILINE)
    assert [name for name, text in texts.items() if importing.search(text)] == []
