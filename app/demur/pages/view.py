"""What a page is asked to show, read from its address and its form."""

from dataclasses import dataclass, field, replace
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
from demur.pages.messages import plain
from demur.rules.filters import RunFilters, parse_filters
from demur.rules.instants import now, parse_zone
from demur.rules.roles import Action, Caller
from demur.storage.store import ProjectStore
from demur.web.access import CurrentCaller, UncheckedProject, require

Choice = TypeVar("Choice", bound=StrEnum)

_DATES = ("from", "to")
RECENT = {
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
    "90d": timedelta(days=90),
}


@dataclass(frozen=True)
class View:
    request: Request
    caller: Caller
    project: ProjectStore
    links: Links
    zone: ZoneInfo
    filters: RunFilters
    # What was asked for and could not be applied, by the name of the control that shows it.
    problems: dict[str, str] = field(default_factory=dict)

    def may(self, action: str) -> bool:
        return self.caller.may(action, self.project.name)

    def narrowed(self, **filters: Any) -> Self:
        """Add filters that the page chose by default, so that its links carry them too."""
        return replace(
            self, filters=self.filters.replace(**filters), links=self.links.assuming(**filters)
        )

    def choice(self, name: str, options: type[Choice], default: Choice) -> Choice:
        try:
            return options(self.links.one(name, default))
        except ValueError:
            raise InvalidInputError.because(f"must be one of {', '.join(options)}", name) from None


async def _view(request: Request, caller: CurrentCaller, project: UncheckedProject) -> View:
    links = Links.of(request)
    zone = parse_zone(links.one("tz", "UTC"))
    asked, problems = request.query_params.multi_items(), {}
    # A write is never applied to more runs than were asked for, so it fails instead.
    if request.method == "GET" and (problem := _problem_with_dates(asked, zone)):
        asked = [(name, value) for name, value in asked if name not in _DATES]
        links, problems = links.assuming(**dict.fromkeys(_DATES)), {"dates": problem}
    filters = parse_filters(asked, zone)
    if filters.start or filters.end:
        links = links.assuming(last=None)
    if last := links.one("last"):
        if last not in RECENT:
            raise InvalidInputError.because(f"must be one of {', '.join(RECENT)}", "last")
        # On the hour, so that a page and the links from it agree.
        start = now().replace(minute=0, second=0, microsecond=0) - RECENT[last]
        filters = filters.replace(start=start)
    return View(request, caller, project, links, zone, filters, problems)


def _problem_with_dates(asked: list[tuple[str, str]], zone: ZoneInfo) -> str | None:
    try:
        parse_filters([(name, value) for name, value in asked if name in _DATES], zone)
    except InvalidInputError as error:
        cause = plain(error) if error.problems[0].field else "“From” must be earlier than “Before”"
        return f"{cause.rstrip('.')}. These dates are not applied."
    return None


UncheckedView = Annotated[View, Depends(_view)]


def _view_to(action: Action) -> Any:
    async def checked(view: UncheckedView) -> View:
        require(view.caller, action, view.project)
        return view

    return Depends(checked)


@dataclass(frozen=True)
class Submitted:
    """A form's fields. A field that was not sent reads as empty."""

    fields: dict[str, str]
    files: dict[str, tuple[str, bytes]]

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def ticked(self, prefix: str) -> list[str]:
        """For checkboxes named `prefix` plus a percent-encoded value: the values."""
        names = (name for name in self.fields if name.startswith(prefix))
        return [storable(unquote(name.removeprefix(prefix))) for name in names]

    def number(self, name: str) -> int:
        if not (self[name].isascii() and self[name].isdigit() and len(self[name]) < 18):
            raise InvalidInputError.because("must be a whole number", name)
        return int(self[name])

    def identifier(self, name: str) -> str:
        """Ids travel percent-encoded, because a form would rewrite a line break in one."""
        return storable(unquote(self[name]))

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self[name].split("\n") if line.strip()]

    def filled(self, *names: str) -> dict[str, Any]:
        return {name: self[name].strip() for name in names if self[name].strip()}


async def _submitted(request: Request) -> Submitted:
    fields, files = {}, {}
    largest = request.app.state.settings.max_body_bytes
    async with request.form(max_fields=2000, max_part_size=largest) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                fields[name] = storable(value).replace("\r\n", "\n")
            elif value.filename:
                files[name] = (storable(value.filename), await value.read())
    return Submitted(fields, files)


CurrentView = Annotated[View, _view_to(Action.READ)]
ReviewerView = Annotated[View, _view_to(Action.REVIEW)]
AdminView = Annotated[View, _view_to(Action.ADMINISTER)]
Form = Annotated[Submitted, Depends(_submitted)]
