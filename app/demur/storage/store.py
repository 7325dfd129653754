"""Transactions. A read sees one snapshot. Writes to one project run one at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.errors import UnknownProjectError
from demur.storage.dialect import insert_unless_present, is_postgres, lock_until_commit
from demur.storage.engine import configure_sqlite_writer, open_engine, parse_url
from demur.storage.fair_lock import FairLock
from demur.storage.migrate import migrate
from demur.storage.tables import DEFAULT_PROJECT, Project, projects

# Where a read transaction keeps what `cached_per_transaction` has read.
TRANSACTION_CACHE = "remembered"
_AFTER_COMMIT = "after commit"

_PROJECT = sa.select(Project).where(projects.c.name == sa.bindparam("name"))


@dataclass(frozen=True)
class Tx:
    """One transaction, on behalf of one project."""

    session: Session
    project: Project

    def rows(self, query: sa.Executable, **given: Any) -> list[Any]:
        """`given` are the parameters of a statement that was built once, to save building it."""
        return list(self.session.execute(query, given or None).all())

    def values(self, query: sa.Executable, **given: Any) -> list[Any]:
        return list(self.session.scalars(query, given or None).all())

    def value(self, query: sa.Executable, **given: Any) -> Any:
        return self.session.scalar(query, given or None)

    def execute_many(self, statement: sa.Executable, rows: list[dict[str, Any]]) -> None:
        # Given no rows, SQLAlchemy would run the statement once, with no parameters.
        if rows:
            self.session.execute(statement, rows)

    def after_commit(self, work: Callable[["Store"], None]) -> None:
        """Do this once the write lock is released, before the `write` block's caller goes on."""
        self.session.info.setdefault(_AFTER_COMMIT, []).append(work)


class Store:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self._writer = engine.execution_options(write=True)
        self._reader = engine
        self._write_lock = FairLock()
        self._sqlite_writer: sa.Connection | None = None
        if is_postgres(engine):
            self._reader = engine.execution_options(isolation_level="REPEATABLE READ")

    @classmethod
    def open(cls, database: str) -> Self:
        """Connect, creating or upgrading the schema if need be."""
        engine = open_engine(parse_url(database))
        try:
            migrate(engine)
        except BaseException:
            engine.dispose()
            raise
        store = cls(engine)
        if store.project().settings().id is None:
            with store.project().write(create=True):
                pass  # Creates the default project.
        return store

    def close(self) -> None:
        with self._write_lock:
            if self._sqlite_writer:
                self._sqlite_writer.close()
                self._sqlite_writer = None
        self.engine.dispose()

    def project(self, name: str = DEFAULT_PROJECT) -> "ProjectStore":
        return ProjectStore(self, name)

    @contextmanager
    def read(self) -> Iterator[Session]:
        session = Session(self._reader, expire_on_commit=False, info={TRANSACTION_CACHE: {}})
        with session, session.begin():
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        with (
            self._write_connection() as writer,
            Session(writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session
        for work in session.info.get(_AFTER_COMMIT, ()):
            work(self)

    @contextmanager
    def _write_connection(self) -> Iterator[sa.Engine | sa.Connection]:
        """SQLite's writes go through one connection, whose cache of pages then stays warm."""
        if is_postgres(self.engine):
            yield self._writer
            return
        with self._write_lock:
            if self._sqlite_writer is None:
                self._sqlite_writer = self._writer.connect()
                configure_sqlite_writer(self._sqlite_writer)
            yield self._sqlite_writer


@dataclass(frozen=True)
class ProjectStore:
    store: Store
    name: str

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.store.read() as session:
            yield Tx(session, self._find(session))

    @contextmanager
    def write(self, *, create: bool = False) -> Iterator[Tx]:
        with self.store.write() as session:
            yield lock_project(session, self._find(session, create=create))

    def settings(self) -> Project:
        """The project's settings, or the defaults if it does not exist yet."""
        try:
            with self.read() as tx:
                return tx.project
        except UnknownProjectError:
            return Project(name=self.name)

    def _find(self, session: Session, *, create: bool = False) -> Project:
        project = find_project(session, self.name)
        if project is not None:
            return project
        if not create:
            raise UnknownProjectError(self.name)
        insert_unless_present(session, projects, Project(name=self.name).model_dump(exclude={"id"}))
        return self._find(session)


def find_project(session: Session, name: str) -> Project | None:
    """Case is ignored. An older database may hold both "Shop" and "shop", so an exact name wins."""
    if project := session.scalar(_PROJECT, {"name": name}):
        return project
    every = session.scalars(sa.select(Project).order_by(projects.c.id)).all()
    return next((each for each in every if each.name.casefold() == name.casefold()), None)


def lock_project(session: Session, project: Project) -> Tx:
    """Take the project's write lock, which is held until the commit.

    Without this, on Postgres, an ingest and a golden import can each miss the other's rows and
    leave a run ungraded for good, and overlapping batches can deadlock on the rollups.
    """
    lock_until_commit(session.connection(), project.id)
    return Tx(session, project)


Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached_per_transaction(
    read: Callable[Concatenate[Tx, Arguments], Result],
) -> Callable[Concatenate[Tx, Arguments], Result]:
    """A read transaction sees one snapshot, so this is safe. Write transactions cache nothing."""

    @wraps(read)
    def cached(tx: Tx, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        cache: dict[object, Result] | None = tx.session.info.get(TRANSACTION_CACHE)
        if cache is None:
            return read(tx, *args, **kwargs)
        key = (read, tx.project.id, args, tuple(kwargs.items()))
        if key not in cache:
            cache[key] = read(tx, *args, **kwargs)
        return cache[key]

    return cached
