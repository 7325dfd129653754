"""Column types that behave the same on SQLite and Postgres."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.rules.instants import from_microseconds, now, to_microseconds

# Named constraints can be altered by later migrations on SQLite too.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}

# Only a column declared INTEGER is SQLite's row id.
Key: Any = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Instant(sa.TypeDecorator[datetime]):
    """Microseconds since 1970, so that no setting of the database can shift a time."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else to_microseconds(value)

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else from_microseconds(value)


class Facet(sa.TypeDecorator[str]):
    """Optional text that stores None as "", because a NULL cannot be part of a rollup's key."""

    impl = sa.String
    cache_ok = True
    should_evaluate_none = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str:
        return str(value or "")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value or None


def key() -> Any:
    return Field(default=None, primary_key=True, sa_type=Key)


def owner(column: str, **options: Any) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=column, ondelete="CASCADE", sa_type=Key, **options)


def facet(*, primary_key: bool = False) -> Any:
    return Field(default=None, sa_type=Facet, nullable=False, primary_key=primary_key)


def word(**options: Any) -> Any:
    """A word of the vocabulary, as text: a native enum would need a migration to grow."""
    return Field(sa_type=sa.String, **options)


def created_now() -> Any:
    return Field(default_factory=now, sa_type=Instant)


def partial_index(name: str, *columns: str, where: str) -> sa.Index:
    return sa.Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def flag_index(name: str, *columns: str, flag: str) -> sa.Index:
    """Of the rows that have a flag set, spelled as SQLAlchemy will ask each database for them."""
    on_sqlite, on_postgres = sa.text(f"{flag} = 1"), sa.text(flag)
    return sa.Index(name, *columns, sqlite_where=on_sqlite, postgresql_where=on_postgres)


def table_of(model: type[SQLModel]) -> sa.Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]
