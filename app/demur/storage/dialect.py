"""SQL that is spelled differently on SQLite and Postgres."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

# Advisory locks are shared with whatever else uses the database; this marks demur's own.
_LOCK_SPACE = 0x64656D75
_FEW = 20


def is_postgres(database: sa.Engine | sa.Connection | Session) -> bool:
    bind = database.get_bind() if isinstance(database, Session) else database
    return bind.dialect.name == "postgresql"


def lock_until_commit(connection: sa.Connection, number: int) -> None:
    """On SQLite a write transaction already excludes every other."""
    if is_postgres(connection):
        arguments = (sa.cast(value, sa.Integer) for value in (_LOCK_SPACE, number))
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(*arguments)))


def upsert(session: Session, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if is_postgres(session) else sqlite.insert(table)


def insert_unless_present(session: Session, table: sa.Table, row: dict[str, Any]) -> None:
    session.execute(upsert(session, table).values(row).on_conflict_do_nothing())


def among(
    session: Session, column: sa.ColumnElement[Any], values: Iterable[str] | Iterable[int]
) -> sa.ColumnElement[bool]:
    """`column IN values`. Many go as one parameter, since both databases limit their number."""
    listed = list(values)
    if len(listed) <= _FEW:
        return column.in_(listed)
    if is_postgres(session):
        element = sa.BigInteger() if isinstance(column.type, sa.Integer) else sa.String()
        array = sa.literal(listed, postgresql.ARRAY(element))
        return column.in_(sa.select(sa.func.unnest(array)))
    return column.in_(sa.select(sa.func.json_each(json.dumps(listed)).table_valued("value")))
