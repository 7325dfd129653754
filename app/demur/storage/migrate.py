"""Bringing a database to the current schema."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from demur.errors import DemurError
from demur.paths import MIGRATIONS
from demur.storage.dialect import is_postgres, lock_until_commit
from demur.storage.planner import pin_statistics

# Projects lock their own ids, which begin at 1.
_SCHEMA_LOCK = 0


def alembic_config(connection: sa.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(engine: sa.Engine, revision: str = "head") -> None:
    """One transaction, so an interrupted upgrade changes nothing and a second replica waits."""
    if _is_current(engine):
        return
    with (
        engine.execution_options(write=True).connect() as connection,
        _foreign_keys_off(connection),
        connection.begin(),
    ):
        lock_until_commit(connection, _SCHEMA_LOCK)
        command.upgrade(alembic_config(connection), revision)
        if not is_postgres(connection):
            pin_statistics(connection)


def _is_current(engine: sa.Engine) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config())
    with engine.connect() as connection:
        stored = MigrationContext.configure(connection).get_current_revision()
    if stored is not None and stored not in {each.revision for each in scripts.walk_revisions()}:
        raise DemurError(
            f"This database has schema {stored}, which this version of demur does not know. "
            "It was left untouched: upgrade demur to open it."
        )
    return stored == scripts.get_current_head()


@contextmanager
def _foreign_keys_off(connection: sa.Connection) -> Iterator[None]:
    """SQLite alters a table by rebuilding it, and dropping the old one would cascade."""
    if is_postgres(connection):
        yield
        return
    # On the driver's own connection, because the pragma is ignored inside a transaction.
    cursor = connection.connection.cursor()
    cursor.execute("PRAGMA foreign_keys=OFF")
    try:
        yield
    finally:
        cursor.execute("PRAGMA foreign_keys=ON")
