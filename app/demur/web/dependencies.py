"""What routes ask for. None of these holds a transaction: a route opens and commits its own."""

from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.convertors import PathConvertor, register_url_convertor

from demur.rules.fields import Slug
from demur.settings import Settings
from demur.storage.store import ProjectStore, Store
from demur.storage.tables import DEFAULT_PROJECT

SOLO_NAME = "local"


class _AnyText(PathConvertor):
    """`{id:text}`: an id may hold a slash, or even a line break."""

    regex = "(?s:.+)"


register_url_convertor("text", _AnyText())


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


CurrentStore = Annotated[Store, Depends(_store)]
CurrentSettings = Annotated[Settings, Depends(_settings)]


async def _project(
    store: CurrentStore,
    project: Annotated[Slug | None, Query(description="Default: `default`.")] = None,
) -> ProjectStore:
    return store.project(project or DEFAULT_PROJECT)


async def _caller_name() -> str:
    return SOLO_NAME


CurrentProject = Annotated[ProjectStore, Depends(_project)]
CallerName = Annotated[str, Depends(_caller_name)]
