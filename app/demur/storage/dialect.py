"""SQL that is spelled differently on SQLite and Postgres."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

# Advisory locks are shared with whatever else uses the database; this marks demur's own.
_LOCK_SPACE = 0x64656D75


def is_postgres(database: sa.Engine | sa.Connection | Session) -> bool:
    bind = database.get_bind() if isinstance(database, Session) else database
    return bind.dialect.name == "postgresql"


def lock_until_commit(connection: sa.Connection, number: int) -> None:
    """On SQLite a write transaction already excludes every other."""
    if is_postgres(connection):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {number:d})")


def upsert(session: Session, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if is_postgres(session) else sqlite.insert(table)


def insert_unless_present(session: Session, table: sa.Table, row: dict[str, Any]) -> None:
    session.execute(upsert(session, table).values(row).on_conflict_do_nothing())


def is_word(column: sa.ColumnElement[str], word: str) -> sa.ColumnElement[bool]:
    """With the word in the statement, where a partial index can be matched to it."""
    return column == sa.literal_column(f"'{word}'")


def in_list(
    session: Session, column: sa.ColumnElement[Any], values: Iterable[str | int | None]
) -> sa.ColumnElement[bool]:
    """`column IN values`. They go as one parameter, since both databases limit their number."""
    return _in(column, sa.bindparam(None, list(values), type_=_List))


def in_list_parameter(column: sa.ColumnElement[Any], name: str) -> sa.ColumnElement[bool]:
    """As `in_list`, for a statement that is built once and given the values each time it is run."""
    return _in(column, sa.bindparam(name, type_=_List))


def _in(column: sa.ColumnElement[Any], values: sa.BindParameter[Any]) -> sa.ColumnElement[bool]:
    members = _Numbers if isinstance(column.type, sa.Integer) else _Texts
    return column.bool_op("IN", precedence=5)(members(values))


class _List(sa.TypeDecorator[Any]):
    impl = sa.types.NullType
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return list(value) if dialect.name == "postgresql" else json.dumps(list(value))


class _Numbers(FunctionElement[Any]):
    inherit_cache = True


class _Texts(FunctionElement[Any]):
    inherit_cache = True


@compiles(_Numbers)
@compiles(_Texts)
def _members(element: _Numbers | _Texts, compiler: SQLCompiler, **options: Any) -> str:
    values = compiler.process(element.clauses, **options)
    if compiler.dialect.name != "postgresql":
        return f"(SELECT value FROM json_each({values}))"
    kind = "bigint" if isinstance(element, _Numbers) else "varchar"
    return f"(SELECT unnest(CAST({values} AS {kind}[])))"


class joined(FunctionElement[bytes]):  # noqa: N801 - reads as the SQL function that it is
    """The aggregate that joins binary values end to end."""

    inherit_cache = True
    type = sa.LargeBinary()


@compiles(joined)
def _joined(element: joined, compiler: SQLCompiler, **options: Any) -> str:
    values = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "postgresql":
        return f"string_agg({values}, '')"
    return f"CAST(group_concat({values}, '') AS BLOB)"


class distinct_values(FunctionElement[list[Any]]):  # noqa: N801
    """The aggregate that lists a column's distinct values, in no particular order."""

    inherit_cache = True
    type = sa.JSON()


@compiles(distinct_values)
def _distinct_values(element: distinct_values, compiler: SQLCompiler, **options: Any) -> str:
    name = "json_agg" if compiler.dialect.name == "postgresql" else "json_group_array"
    return f"{name}(DISTINCT {compiler.process(element.clauses, **options)})"
