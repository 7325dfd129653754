"""Alembic's entry point. demur passes a connection; the `alembic` command opens DEMUR_DATABASE."""

from typing import Any, Literal

import sqlalchemy as sa
from alembic import context

from demur.settings import Settings
from demur.storage.engine import open_engine, parse_url
from demur.storage.tables import metadata


def is_modelled(name: str | None, kind: str, _parents: object) -> bool:
    """The search index differs by database, and is made by hand."""
    return not (kind == "table" and name is not None and name.startswith("run_search"))


def render_plain_type(kind: str, item: Any, _context: object) -> str | Literal[False]:
    """A migration must not import the application's types, which are free to change."""
    if kind == "type" and isinstance(item, sa.TypeDecorator):
        return f"sa.{type(item.impl_instance).__name__}()"
    return False


def run(connection: sa.Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        include_name=is_modelled,
        render_item=render_plain_type,
        render_as_batch=True,
        transactional_ddl=True,
    )
    with context.begin_transaction():
        context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    run(given)
else:
    with open_engine(parse_url(Settings().database)).connect() as opened:
        run(opened)
