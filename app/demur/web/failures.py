"""Every way in which a request can fail, as one kind of error."""

import logging

import sqlalchemy as sa
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from demur.errors import DemurError, InvalidInputError, Problem, UnavailableError

HANDLED = (
    DemurError,
    HTTPException,
    RequestValidationError,
    ClientDisconnect,
    sa.exc.OperationalError,
    sa.exc.TimeoutError,
)

logger = logging.getLogger(__name__)


def as_demur_error(error: Exception) -> DemurError:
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
    logger.error("The database is unavailable: %s", getattr(error, "orig", error))
    return UnavailableError("The database is unavailable. Try again shortly.")
