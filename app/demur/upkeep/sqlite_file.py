"""Opening a SQLite database as it is: never created, and never migrated."""

import sqlite3
from pathlib import Path

from demur.errors import DemurError

_BUSY_SECONDS = 30


def open_existing(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise DemurError(f"There is no database at {path}. Name it with --database.")
    # Not read-only, which would leave -wal and -shm files that the server's user may not own.
    address = f"{path.as_uri()}?mode=rw"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=_BUSY_SECONDS)
    try:
        schema_of(connection)
    except sqlite3.Error as error:
        connection.close()
        raise DemurError(f"{path} cannot be read as a demur database: {error}.") from None
    return connection


def schema_of(connection: sqlite3.Connection) -> str:
    return str(connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
