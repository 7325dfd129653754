"""Bringing a database to the current schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import sqlalchemy as sa

from demur.errors import DemurError
from demur.settings import MIGRATIONS
from demur.storage.dialect import is_postgres, lock_until_commit
from demur.storage.planner import pin_statistics

if TYPE_CHECKING:
    from alembic.config import Config

# Projects lock their own ids, which begin at 1.
_SCHEMA_LOCK = 0


def alembic_config(connection: sa.Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(engine: sa.Engine, revision: str = "head") -> None:
    """One transaction, so an interrupted upgrade changes nothing and a second replica waits."""
    if _is_current(engine):
        return
    from alembic import command  # Slow to import, and seldom needed.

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
    # Each migration's file begins with its revision, and they follow one another in that order.
    known = sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/*.py"))
    with engine.connect() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return False
        stored: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if stored is not None and stored not in known:
        raise DemurError(
            f"This database has schema {stored}, which this version of demur does not know. "
            "It was left untouched: upgrade demur to open it."
        )
    return stored == known[-1]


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
