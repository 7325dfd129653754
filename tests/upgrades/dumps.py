"""A whole database as SQL text, and back."""

import re
import sqlite3
import subprocess
from contextlib import closing

import psycopg

from tests.support.postgres import find_binaries


def dump(database):
    if path := _sqlite_path(database):
        with closing(sqlite3.connect(path)) as connection:
            return "".join(f"{statement};\n" for statement in _sqlite_statements(connection))
    command = [find_binaries() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", database]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    # Comments, and commands that only psql understands.
    return re.sub(r"^(--( .*)?|\\(un)?restrict .*|SET transaction_.*|)\n", "", text, flags=re.M)


def load(database, script):
    """Into an empty database, with no help from today's demur."""
    if path := _sqlite_path(database):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"BEGIN; {script} COMMIT; PRAGMA journal_mode=WAL;")
    else:
        with psycopg.connect(database) as connection:
            connection.execute(script)


def _sqlite_path(database):
    return database.removeprefix("sqlite:///") if database.startswith("sqlite") else None


def _sqlite_statements(connection):
    """`iterdump` cannot write a full-text index that keeps no copy of its text."""
    schema = connection.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL")
    schema = schema.fetchall()
    virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL")]
    shadows = {f"{name}_{part}" for name in virtual for part in _FTS5_PARTS}
    tables = [(name, sql) for kind, name, sql in schema if kind == "table"]
    made_by_sqlite = shadows | {name for name, _ in tables if name.startswith("sqlite_")}
    yield from (" ".join(sql.split()) for name, sql in tables if name not in made_by_sqlite)
    yield "ANALYZE sqlite_schema"  # Creates the table of statistics.
    for name, _ in sorted(tables, key=lambda table: table[0] in made_by_sqlite):
        if name in made_by_sqlite:
            yield f"DELETE FROM {name}"
        if name not in virtual:
            columns = [column[1] for column in connection.execute(f'PRAGMA table_info("{name}")')]
            values = " || ',' || ".join(f'quote("{column}")' for column in columns)
            for (row,) in connection.execute(f'SELECT {values} FROM "{name}"'):
                yield f'INSERT INTO "{name}" VALUES({row})'
    yield from (sql for kind, _, sql in schema if kind != "table")


_FTS5_PARTS = ("data", "idx", "content", "docsize", "config")
