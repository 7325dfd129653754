"""Dependencies of routes. None holds a transaction: a route opens and commits its own."""

from typing import Annotated

from fastapi import Depends, Request
from starlette.convertors import PathConvertor, register_url_convertor

from demur.settings import Settings
from demur.storage.store import Store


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
