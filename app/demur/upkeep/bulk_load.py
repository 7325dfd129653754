"""Filling an empty Postgres database in bulk, within one transaction."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import psycopg
import sqlalchemy as sa

from demur.errors import DemurError
from demur.storage.tables import metadata

# The driver buffers all that the server has not yet read, until its COPY ends.
_ROWS_A_COPY = 2000

_FOREIGN_KEYS = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s',
                  conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint
    WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))
"""
_INDEXES = """
    SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE NOT indisunique AND relnamespace = to_regnamespace(quote_ident(current_schema()))
"""


def lock_everything(connection: sa.Connection) -> None:
    names = ", ".join(_name(connection, table) for table in metadata.sorted_tables)
    connection.exec_driver_sql(f"LOCK TABLE {names}")


@contextmanager
def unindexed(connection: sa.Connection) -> Iterator[None]:
    """Building an index or checking a foreign key once costs far less than doing it row by row."""
    cursor = _cursor(connection)
    changes = [*cursor.execute(_INDEXES).fetchall(), *cursor.execute(_FOREIGN_KEYS).fetchall()]
    for remove, _ in changes:
        cursor.execute(remove)
    yield
    with _explained("an index or a foreign key"):
        for _, put_back in changes:
            cursor.execute(put_back)


def load(connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]) -> None:
    """Values go as text, which Postgres reads into each column's own type."""
    columns = ", ".join(map(connection.dialect.identifier_preparer.format_column, table.c))
    statement = f"COPY {_name(connection, table)} ({columns}) FROM STDIN"
    cursor, rows = _cursor(connection), iter(rows)
    with _explained(f"the table {table.name}"):
        for first in rows:
            with cursor.copy(statement) as copy:
                copy.write_row(first)
                for row in islice(rows, _ROWS_A_COPY):
                    copy.write_row(row)


def continue_ids(connection: sa.Connection, table: sa.Table, given_out: int) -> None:
    """New ids start above those in the table, and above those `given_out` and since deleted."""
    if (key := table.autoincrement_column) is not None:
        last = max(connection.scalar(sa.select(sa.func.max(key))) or 0, given_out)
        sequence = sa.func.pg_get_serial_sequence(_name(connection, table), key.name)
        connection.execute(sa.select(sa.func.setval(sequence, last + 1, False)))


def _name(connection: sa.Connection, table: sa.Table) -> str:
    return connection.dialect.identifier_preparer.format_table(table)


def _cursor(connection: sa.Connection) -> Any:
    return connection.connection.cursor()


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # The rest of the server's message quotes the row, and so a user's words.
        cause = error.diag.message_primary or str(error)
        raise DemurError(f"Nothing was copied. Postgres stopped at {what}: {cause}") from None
