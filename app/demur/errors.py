"""Errors that a user can act on. The API, the pages and the CLI each display them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from types import MappingProxyType
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError

_PROBLEMS_IN_MESSAGE = 20
# More than a run has fields. A problem takes far more memory than the value that it is about.
_PROBLEMS_A_RECORD = 50

Model = TypeVar("Model", bound=BaseModel)


class DemurError(Exception):
    status = 400
    headers: Mapping[str, str] = MappingProxyType({})


class UnauthenticatedError(DemurError):
    status = 401
    headers = MappingProxyType({"WWW-Authenticate": "Bearer"})


class ForbiddenError(DemurError):
    status = 403


class NotFoundError(DemurError):
    status = 404


class UnknownProjectError(NotFoundError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no project named {name!r}.")


class ConflictError(DemurError):
    status = 409


class TooLargeError(DemurError):
    status = 413


class ThrottledError(DemurError):
    status = 429

    def __init__(self, message: str, wait: timedelta) -> None:
        super().__init__(message)
        self.headers = {"Retry-After": str(int(wait.total_seconds()))}


class UnavailableError(DemurError):
    status = 503
    headers = MappingProxyType({"Retry-After": "5"})


@dataclass(frozen=True)
class Problem:
    """One thing wrong with an input, and where it is."""

    cause: str
    field: str | None = None
    index: int | None = None
    line: int | None = None

    def at(self, index: int | None, line: int | None) -> Self:
        return replace(self, index=index, line=line)

    def __str__(self) -> str:
        place = [
            f"index {self.index}" if self.index is not None else None,
            f"line {self.line}" if self.line is not None else None,
            self.field,
        ]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.cause]))


class InvalidInputError(DemurError):
    status = 422

    def __init__(self, *problems: Problem) -> None:
        self.problems = problems
        lines = [str(problem) for problem in problems[:_PROBLEMS_IN_MESSAGE]]
        if len(problems) > len(lines):
            lines.append(f"and {len(problems) - len(lines):,} more")
        super().__init__("\n".join(lines))

    @classmethod
    def because(cls, cause: str, field: str | None = None, line: int | None = None) -> Self:
        return cls(Problem(cause, field, line=line))


def validated(
    model: type[Model], fields: Mapping[str, Any], names: Mapping[str, str] = {}
) -> Model:
    """`names` gives, for a field, the name under which the user sent it."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = []
        for detail in error.errors(include_url=False, include_input=False)[:_PROBLEMS_A_RECORD]:
            path = [str(part) for part in detail["loc"]]
            path[:1] = [names.get(name, name) for name in path[:1]]
            cause = detail["msg"].removeprefix("Value error, ")
            problems.append(Problem(cause, ".".join(path) or None))
        if more := error.error_count() - len(problems):
            problems.append(Problem(f"and {more:,} more"))
        raise InvalidInputError(*problems) from None
