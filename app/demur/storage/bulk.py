"""Writing many rows in one statement.

Row by row, SQLAlchemy would take longer over the parameters than the database over the rows, and
SQLite's driver would wait for Python's global lock after each.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from demur.storage.dialect import is_postgres
from demur.storage.store import Tx

# A few sizes only, so that SQLite seldom has to compile a statement.
_SIZES = (500, 100, 25)
_to_json = json.JSONEncoder(ensure_ascii=False, default=lambda blob: "\\x" + blob.hex()).encode


def reserve_keys(tx: Tx, table: sa.Table, count: int) -> Sequence[int]:
    """Keys that no row has had, in rising order."""
    run = tx.session.connection().exec_driver_sql
    if is_postgres(tx.session):
        query = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
        return sorted(run(query, (table.name, count)).scalars())
    last = run("SELECT seq FROM sqlite_sequence WHERE name = ?", (table.name,)).scalar() or 0
    return range(last + 1, last + 1 + count)


def insert_rows(tx: Tx, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """The rows all have the same fields. A column that they leave out gets its default."""
    if not rows:
        return
    given = dict(zip(rows[0], zip(*map(itemgetter(*rows[0]), rows), strict=True), strict=True))
    dialect, columns = tx.session.get_bind().dialect, {}
    for name, column in table.c.items():
        values: Sequence[Any] | None = given.get(name)
        if values is None and isinstance(column.default, sa.ColumnDefault):
            values = [column.default.arg] * len(rows)
        if values is None or (column.nullable and values.count(None) == len(rows)):
            continue
        if convert := _converter(column, dialect):
            converted = {value: convert(value) for value in set(values)}
            values = [converted[value] for value in values]
        columns[name] = values
    insert_values(tx, table.name, tuple(columns), list(zip(*columns.values(), strict=True)))


def insert_values(
    tx: Tx, table: str, names: tuple[str, ...], rows: Sequence[Sequence[Any]], on_conflict: str = ""
) -> None:
    """The values are as the database holds them. Under `on_conflict`, no key may come twice."""
    if not rows:
        return
    run = tx.session.connection().exec_driver_sql
    if is_postgres(tx.session):
        listed = ", ".join(names)
        source = f"SELECT {listed} FROM json_populate_recordset(NULL::{table}, %s)"
        records = _to_json([dict(zip(names, row, strict=True)) for row in rows])
        run(f"INSERT INTO {table} ({listed}) {source} {on_conflict}", (records,))
        return
    for part in _parts(rows):
        statement = _sqlite_insert(table, names, len(part), on_conflict)
        run(statement, tuple(chain.from_iterable(part)))


@lru_cache(maxsize=256)
def _converter(column: sa.Column[Any], dialect: sa.Dialect) -> Callable[[Any], Any] | None:
    return column.type.dialect_impl(dialect).bind_processor(dialect)


def _parts(rows: Sequence[Sequence[Any]]) -> Iterator[Sequence[Sequence[Any]]]:
    done = 0
    for size in _SIZES:
        while len(rows) - done >= size:
            yield rows[done : done + size]
            done += size
    if done < len(rows):
        yield rows[done:]


@lru_cache(maxsize=256)
def _sqlite_insert(table: str, names: tuple[str, ...], count: int, on_conflict: str) -> str:
    values = ",".join([f"({','.join('?' * len(names))})"] * count)
    # A failure ends the transaction anyway, and OR FAIL lets SQLite skip the statement journal.
    return f"INSERT OR FAIL INTO {table} ({', '.join(names)}) VALUES {values} {on_conflict}"
