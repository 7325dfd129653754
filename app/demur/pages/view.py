"""What a page is asked to show, read from its address and its form."""

from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Any, Self, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from demur.errors import InvalidInputError
from demur.formats.decoding import storable
from demur.pages.links import Links
from demur.rules.filters import RunFilters, parse_filters
from demur.rules.instants import now, parse_zone
from demur.storage.store import ProjectStore
from demur.web.dependencies import CurrentProject

Choice = TypeVar("Choice", bound=StrEnum)

RECENT = {
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
    "90d": timedelta(days=90),
}


@dataclass(frozen=True)
class View:
    request: Request
    project: ProjectStore
    links: Links
    zone: ZoneInfo
    filters: RunFilters

    def narrowed(self, **filters: Any) -> Self:
        """With filters that the address left to the page, so that its links carry them."""
        return replace(
            self, filters=self.filters.replace(**filters), links=self.links.assuming(**filters)
        )

    def choice(self, name: str, options: type[Choice], default: Choice) -> Choice:
        try:
            return options(self.links.one(name, default))
        except ValueError:
            raise InvalidInputError.because(f"must be one of {', '.join(options)}", name) from None


async def _view(request: Request, project: CurrentProject) -> View:
    links = Links.of(request)
    zone = parse_zone(links.one("tz", "UTC"))
    filters = parse_filters(request.query_params.multi_items(), zone)
    if last := links.one("last"):
        if last not in RECENT:
            raise InvalidInputError.because(f"must be one of {', '.join(RECENT)}", "last")
        filters = filters.replace(start=filters.start or now() - RECENT[last])
    return View(request, project, links, zone, filters)


@dataclass(frozen=True)
class Submitted:
    """A form's fields. A field that was not sent reads as empty."""

    fields: dict[str, str]
    files: dict[str, tuple[str, bytes]]

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def identifier(self, name: str) -> str:
        """Ids travel percent-encoded, because a form would rewrite a line break in one."""
        return storable(unquote(self[name]))

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self[name].split("\n") if line.strip()]

    def filled(self, *names: str) -> dict[str, Any]:
        return {name: self[name].strip() for name in names if self[name].strip()}


async def _submitted(request: Request) -> Submitted:
    fields, files = {}, {}
    async with request.form(max_part_size=request.app.state.settings.max_body_bytes) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                fields[name] = storable(value).replace("\r\n", "\n")
            elif value.filename:
                files[name] = (storable(value.filename), await value.read())
    return Submitted(fields, files)


CurrentView = Annotated[View, Depends(_view)]
Form = Annotated[Submitted, Depends(_submitted)]
