"""Copying all of a SQLite database into an empty Postgres one."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.errors import DemurError, InvalidInputError
from demur.storage import search
from demur.storage.bodies import load_bodies
from demur.storage.engine import describe, open_engine, parse_url
from demur.storage.jobs import Progress
from demur.storage.migrate import migrate
from demur.storage.search_terms import index_terms
from demur.storage.store import Store, Tx
from demur.storage.tables import DEFAULT_PROJECT, Project, metadata, projects, runs
from demur.upkeep import bulk_load
from demur.upkeep.backup import open_existing

_RUNS_AT_ONCE = 500


@dataclass(frozen=True)
class Copied:
    """`changed_meanwhile`: the source was written to, and the copy lacks those writes."""

    rows: dict[str, int]
    changed_meanwhile: bool


def copy_database(database: str, into: str, on_progress: Progress | None = None) -> Copied:
    """From one snapshot, in one transaction."""
    source_url, target_url = parse_url(database), parse_url(into)
    if source_url.get_backend_name() != "sqlite":
        raise InvalidInputError.because("must be SQLite: pg_dump copies Postgres", "database")
    if target_url.get_backend_name() != "postgresql":
        raise InvalidInputError.because("must be Postgres: `demur backup` copies SQLite", "into")
    with ExitStack() as stack:
        watcher = stack.enter_context(closing(open_existing(Path(str(source_url.database)))))
        engine = open_engine(target_url)
        stack.callback(engine.dispose)
        # Checked before migrating too, so that a database named by mistake is left untouched.
        with engine.connect() as connection:
            _check_target(connection)
        source = stack.enter_context(closing(Store.open(database)))
        migrate(engine)
        version = _data_version(watcher)
        with source.read() as reading, Session(engine) as writing, writing.begin():
            rows = _copy(reading, writing, on_progress)
        return Copied(rows, _data_version(watcher) != version)


def _check_target(target: sa.Connection) -> None:
    where = describe(target.engine.url)
    if target.scalar(sa.select(sa.func.current_setting("server_encoding"))) != "UTF8":
        raise DemurError(f"{where} is not in UTF-8. Create it with `createdb --encoding UTF8`.")
    for name in sorted(sa.inspect(target).get_table_names()):
        if name != "alembic_version" and _holds_data(target, name):
            raise DemurError(
                f"{where} already holds data, in the table {name}, and was left untouched. "
                "Copy into an empty database."
            )


def _holds_data(target: sa.Connection, name: str) -> bool:
    """Opening a database makes the default project, which is no data until it is configured."""
    rows = target.execute(sa.select(sa.text("*")).select_from(sa.table(name)).limit(2)).all()
    if name != projects.name or len(rows) != 1:
        return bool(rows)
    fresh = Project(name=DEFAULT_PROJECT).model_dump(exclude={"id", "created_at"})
    stored = rows[0]._asdict()
    return "name" not in stored or any(stored.get(f, value) != value for f, value in fresh.items())


def _copy(source: Session, target: Session, on_progress: Progress | None) -> dict[str, int]:
    connection = target.connection()
    bulk_load.lock_everything(connection)
    _check_target(connection)
    target.execute(sa.delete(projects))
    counts = _count(source)
    sequences = source.execute(sa.text("SELECT name, seq FROM sqlite_sequence"))
    given_out = {row.name: row.seq for row in sequences}
    with bulk_load.unindexed(connection):
        for table in metadata.sorted_tables:
            # The driver's own rows: a column holds the same value in both databases.
            with closing(source.connection().connection.cursor()) as cursor:
                query = str(sa.select(table).compile(source.get_bind()))
                bulk_load.load(connection, table, cursor.execute(query))
            bulk_load.continue_ids(connection, table, given_out.get(table.name, 0))
        for indexed in _index_runs(source, target):
            if on_progress:
                on_progress(indexed, counts[runs.name])
    if differing := [name for name, count in _count(target).items() if count != counts[name]]:
        raise DemurError(f"Nothing was copied: the counts of {', '.join(differing)} differed.")
    connection.exec_driver_sql("ANALYZE")
    return counts


def _count(session: Session) -> dict[str, int]:
    return {
        name: session.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
        for name, table in sorted(metadata.tables.items())
    }


def _index_runs(source: Session, target: Session) -> Iterator[int]:
    """SQLite's index cannot be read back, so it is built again. Yields how many runs are done."""
    done = 0
    for project in source.scalars(sa.select(Project)).all():
        keys = sa.select(runs.c.id).where(runs.c.project_id == project.id)
        for batch in source.connection().scalars(keys).partitions(_RUNS_AT_ONCE):
            bodies = load_bodies(Tx(source, project), batch)
            terms = {key: index_terms(body.transcript) for key, body in bodies.items()}
            search.add(Tx(target, project), terms)
            done += len(batch)
            yield done


def _data_version(connection: sqlite3.Connection) -> int:
    """It changes whenever another connection commits a change."""
    return int(connection.execute("PRAGMA data_version").fetchone()[0])
