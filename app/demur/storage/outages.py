"""Recognising errors that mean the database is unreachable or full, and logging them."""

import logging
import time

import sqlalchemy as sa

_SQLITE = tuple(
    f"SQLITE_{name}" for name in "BUSY CANTOPEN FULL IOERR LOCKED NOMEM PROTOCOL READONLY".split()
)
# Connections, a standby that is read-only, rollbacks, resources, shutdowns, and the system.
_POSTGRES = ("08", "25006", "40", "53", "57", "58")
_QUIET_SECONDS = 30

_reported: dict[str, float] = {}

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
    at = time.monotonic()
    if name not in _reported or at - _reported[name] >= _QUIET_SECONDS:
        _reported[name] = at
        logger.error("The database is unavailable: %s", name)
