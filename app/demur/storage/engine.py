"""Opening a database."""

import json
import sqlite3
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from demur.errors import DemurError, InvalidInputError

# Before it, group_concat ends at a zero byte, and so would cut the rollups' packed marks short.
_OLDEST_SQLITE = (3, 37)
_BUSY_SECONDS = 30
_CONNECT_SECONDS = "10"
_WRITER_CACHE_BYTES, _LOG_BYTES = 24 * 2**20, 64 * 2**20
_EXPECTED = "must be sqlite:///path/to/file.db or postgresql://user:password@host/name"


def parse_url(database: str) -> sa.URL:
    try:
        url = sa.make_url(database)
    except (sa.exc.ArgumentError, ValueError):
        raise InvalidInputError.because(_EXPECTED, "database") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInputError.because(_EXPECTED, "database")
    return url.set(drivername="sqlite", database=str(Path(url.database).expanduser().resolve()))


def describe(url: sa.URL) -> str:
    """Where the data is, without the password."""
    if url.get_backend_name() == "sqlite":
        return str(url.database)
    bare = url.set(drivername="postgresql").difference_update_query(["password"])
    return bare.render_as_string(hide_password=True)


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise DemurError(
            f"demur needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this Python "
            f"has {sqlite3.sqlite_version}. Use a newer Python build, or the Docker image."
        )


def open_engine(url: sa.URL) -> sa.Engine:
    options: dict[str, Any] = {
        "pool_size": 10,
        "max_overflow": 40,
        # The connection that was used last has the warmest cache.
        "pool_use_lifo": True,
        # Parameters hold users' words, which must not reach a log through an error message.
        "hide_parameters": True,
        "json_serializer": json.JSONEncoder(ensure_ascii=False).encode,
    }
    if url.get_backend_name() == "postgresql":
        url = url.update_query_dict({"connect_timeout": _CONNECT_SECONDS, **url.query})
        # A prepared statement lives on one server connection, which PgBouncer may swap for another.
        unprepared = {"prepare_threshold": None}
        return sa.create_engine(url, pool_pre_ping=True, connect_args=unprepared, **options)
    require_sqlite()
    Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    arguments = {"timeout": _BUSY_SECONDS, "cached_statements": 256}
    engine = sa.create_engine(url, connect_args=arguments, **options)
    sa.event.listen(engine, "connect", _configure_sqlite)
    sa.event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    _switch_to_wal(connection)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")


def configure_sqlite_writer(connection: sa.Connection) -> None:
    """A large cache and log: batches with random ids touch many of the same thousand pages."""
    run = connection.connection.cursor().execute
    run(f"PRAGMA cache_size=-{_WRITER_CACHE_BYTES // 1024}")
    run(f"PRAGMA wal_autocheckpoint={_LOG_BYTES // 4096}")
    run(f"PRAGMA journal_size_limit={2 * _LOG_BYTES}")


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """Retried by hand: when two processes switch a new file at once, SQLite does not wait."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _begin_sqlite(connection: sa.Connection) -> None:
    # A transaction that reads first and asks for the write lock later fails instead of waiting.
    writes = connection.get_execution_options().get("write")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
