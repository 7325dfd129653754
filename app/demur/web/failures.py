"""Every way in which a request can fail, as one kind of error."""

import errno
import logging

import sqlalchemy as sa
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from demur.errors import DemurError, InvalidInputError, Problem, UnavailableError
from demur.storage.outages import outage_behind, report_outage

HANDLED = (
    DemurError,
    HTTPException,
    RequestValidationError,
    ClientDisconnect,
    sa.exc.DBAPIError,
    sa.exc.TimeoutError,
    OSError,
)
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

logger = logging.getLogger(__name__)


def as_demur_error(error: Exception) -> DemurError:
    """A fault in demur itself is raised again, to be logged and answered with a 500."""
    if isinstance(error, DemurError):
        return error
    if isinstance(error, RequestValidationError):
        return InvalidInputError(
            *(
                Problem(
                    detail["msg"].removeprefix("Value error, "),
                    ".".join(map(str, detail["loc"][1:])) or detail["loc"][0],
                )
                for detail in error.errors()
            )
        )
    if isinstance(error, HTTPException):
        plain = DemurError(error.detail)
        plain.status, plain.headers = error.status_code, dict(error.headers or {})
        return plain
    if isinstance(error, ClientDisconnect):
        return DemurError("The request ended before its body did.")
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        logger.error("There is no space for a temporary file")
        return UnavailableError("The server's disk is full. Try again shortly.")
    if outage := outage_behind(error):
        report_outage(outage)
        return UnavailableError("The database is unavailable. Try again shortly.")
    raise error
