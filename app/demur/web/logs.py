"""The server's log, which holds no words from a run and no secret.

Exceptions and libraries quote the values that they meet. So an exception is logged as its type
and its stack, and a library's message as the place that it came from.
"""

import json
import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from demur.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_TRUSTED = ("demur.", "uvicorn.error")
_WARNING_PLACE = re.compile(r".*?:\d+: \w+")


def log_config(settings: Settings) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which uvicorn calls in each process."""
    level = settings.log_level.upper()
    formatter = JsonLines if settings.log_format == "json" else TextLines
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": formatter}},
        "handlers": {"stderr": {"()": _Handler, "formatter": "lines", "level": level}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"demur": {"level": level}},
    }


class _Handler(logging.StreamHandler):  # type: ignore[type-arg]
    def __init__(self) -> None:
        super().__init__()
        logging.captureWarnings(True)

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """The line is lost, as on a full disk. The default would print its raw arguments."""


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        stack = entry.pop("exception", None)
        words = [entry.pop(name) for name in ("time", "level", "logger", "message")]
        line = " ".join([*words, *(f"{name}={value}" for name, value in entry.items())])
        return f"{line}\n{stack}" if stack else line


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _message(record),
        **getattr(record, "fields", {}),
        "pid": record.process,
    }
    if current := request_id.get():
        entry["request_id"] = current
    if record.exc_info and record.exc_info[1]:
        entry["exception"] = _stack(record.exc_info[1])
    return entry


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(_TRUSTED):
        return record.getMessage().strip()
    if record.name == "py.warnings" and (place := _WARNING_PLACE.match(record.getMessage())):
        return place[0]
    return f"A library's message was withheld. It came from {record.pathname}:{record.lineno}"


def _stack(last: BaseException) -> str:
    chain: list[BaseException] = []
    error: BaseException | None = last
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return "\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(each.__traceback__))
        + f"{type(each).__module__}.{type(each).__qualname__}"
        for each in reversed(chain)
    )
