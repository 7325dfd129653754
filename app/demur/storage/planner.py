"""Telling the query planners what the data looks like.

With no statistics they take `project_id = ?` to pick out a few rows, and so walk a whole project to
find one conversation. SQLite is given fixed ones, for the same plans at any size. Postgres gathers
its own, but late.
"""

import sqlalchemy as sa

from demur.storage.dialect import is_postgres
from demur.storage.tables import metadata

_ROWS, _ROWS_OF_A_PARTIAL_INDEX, _ROWS_PER_VALUE = 1_000_000, 50_000, 5
_SMALL_TABLES = {"project", "golden_set", "account", "membership", "flag"}
# Nearly every row has the same value in these.
_UNSELECTIVE = {"project_id", "set_id", "hours", "kind", "state", "reviewer"}
_OF_FEW_VALUES = {"outcome", "verdict"}
_SIZES = {"ix_run_lot": _ROWS // 64} | dict.fromkeys(
    (
        "ix_run_disputed",
        "ix_label_unsure",
        "ix_draw_leased",
        "ix_draw_skipped",
        "ix_span_batch_waiting",
    ),
    100,
)


def refresh_statistics(connection: sa.Connection, *tables: sa.Table) -> None:
    """After a load that Postgres would not notice for a minute. It never waits for a lock."""
    if is_postgres(connection):
        names = ", ".join(table.name for table in tables)
        connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {names}")


def pin_statistics(connection: sa.Connection) -> None:
    run = connection.exec_driver_sql
    run("ANALYZE sqlite_schema")  # Creates the table of statistics.
    run("DELETE FROM sqlite_stat1")
    for table in metadata.tables.keys() - _SMALL_TABLES:
        for index in run(f'PRAGMA index_list("{table}")').all():
            columns = [column.name for column in run(f'PRAGMA index_info("{index.name}")')]
            size = _SIZES.get(index.name, _ROWS_OF_A_PARTIAL_INDEX if index.partial else _ROWS)
            stat = " ".join(map(str, _rows_matched(columns, size, index.unique)))
            run("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", (table, index.name, stat))
    run("ANALYZE sqlite_schema")  # Reads it back.


def _rows_matched(columns: list[str], size: int, is_unique: bool) -> list[int]:
    """The index's size, then how many rows share its first column, its first two, and so on."""
    counts = [size]
    for column in columns:
        fewer = counts[-1] // 3 if column in _OF_FEW_VALUES else _ROWS_PER_VALUE
        counts.append(counts[-1] if column in _UNSELECTIVE else fewer)
    return [*counts[:-1], 1] if is_unique else counts
