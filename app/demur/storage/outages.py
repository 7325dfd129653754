"""Recognising errors that mean the database is unreachable or full, and logging them."""

import logging
import shutil
import time

import sqlalchemy as sa

_SQLITE = tuple(
    f"SQLITE_{name}" for name in "BUSY CANTOPEN FULL IOERR LOCKED NOMEM PROTOCOL READONLY".split()
)
# Connections, a standby that is read-only, rollbacks, resources, shutdowns, and the system.
_POSTGRES = ("08", "25006", "40", "53", "57", "58")
_QUIET_SECONDS = 30
# Outages in which reads go on.
_WRITES_ONLY = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "DiskFull", "ReadOnlySql")
_REMEMBERED_SECONDS = 60
_LEAST_FREE_BYTES = 2**20

_reported: dict[str, float] = {}
_last_met: dict[str, float] = {}

logger = logging.getLogger(__name__)


def outage_behind(error: BaseException | None) -> str | None:
    """The outage's name, if there is one. Never the message, which may quote a stored value."""
    # If the rollback failed too, the original error is further down the chain.
    while error is not None:
        if isinstance(error, sa.exc.TimeoutError):
            return "no free connection"
        if isinstance(error, sa.exc.DBAPIError) and (name := _name(error)):
            return name
        error = error.__context__
    return None


def _name(error: sa.exc.DBAPIError) -> str | None:
    if code := getattr(error.orig, "sqlite_errorname", None):
        return str(code) if code.startswith(_SQLITE) else None
    if state := getattr(error.orig, "sqlstate", None):
        return type(error.orig).__name__ if state.startswith(_POSTGRES) else None
    lost = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
    return "no connection" if lost else None


def report_outage(name: str) -> None:
    """Rate-limited, because every request and background task meets the same outage."""
    at = _last_met[name] = time.monotonic()
    if name not in _reported or at - _reported[name] >= _QUIET_SECONDS:
        _reported[name] = at
        logger.error("The database is unavailable: %s", name)


def writes_are_failing(engine: sa.Engine) -> bool:
    """Whether SQLite's disk is full, or this process has lately failed to write.

    A trial write would wait behind an import, and can fit where a run does not.
    """
    file = engine.url.database if engine.dialect.name == "sqlite" else None
    if file and shutil.disk_usage(file).free < _LEAST_FREE_BYTES:
        return True
    since = time.monotonic() - _REMEMBERED_SECONDS
    return any(name.startswith(_WRITES_ONLY) and at > since for name, at in list(_last_met.items()))
