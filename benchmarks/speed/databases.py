"""Databases of each kind, in a folder. Postgres is started here, with its stock settings."""

import os
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import psycopg


@dataclass(frozen=True)
class SQLite:
    path: Path
    pids: tuple[int, ...] = ()

    @property
    def url(self) -> str:
        return f"sqlite:///{self.path}"

    def value(self, query: str) -> Any:
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute(query).fetchone()[0]

    def size(self) -> int:
        """In bytes, as the file is after a checkpoint."""
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self.value(query))

    def settle(self) -> None:
        """SQLite does no upkeep of its own."""

    @contextmanager
    def copy(self) -> Iterator[Self]:
        """Of a database that no server has open."""
        copy = replace(self, path=self.path.with_stem("copy"))
        self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copyfile(self.path, copy.path)
        try:
            yield copy
        finally:
            for file in self.path.parent.glob(f"{copy.path.name}*"):
                file.unlink()


@dataclass(frozen=True)
class Postgres:
    cluster: Path
    name: str

    @property
    def url(self) -> str:
        return f"postgresql://demur@/{self.name}?host={self.cluster}"

    @property
    def pids(self) -> tuple[int, ...]:
        return (int((self.cluster / "postmaster.pid").read_text().split()[0]),)

    def execute(self, statement: str) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def size(self) -> int:
        """In bytes, without the write-ahead log."""
        return int(self.execute("SELECT pg_database_size(current_database())")[0][0])

    def settle(self) -> None:
        """Do now what autovacuum would soon do, in the middle of a measurement."""
        self.execute("VACUUM ANALYZE")

    @contextmanager
    def copy(self) -> Iterator[Self]:
        """Of a database that no server has open."""
        self.execute(f"CREATE DATABASE copy TEMPLATE {self.name} STRATEGY FILE_COPY")
        try:
            yield replace(self, name="copy")
        finally:
            self.execute("DROP DATABASE copy WITH (FORCE)")


Database = SQLite | Postgres
# Gives the database of a name, which is empty unless the folder already held it.
Databases = Callable[[str], Database]


@contextmanager
def sqlite(folder: Path) -> Iterator[Databases]:
    yield lambda name: SQLite(folder / f"{name}.db")


@contextmanager
def postgres(folder: Path) -> Iterator[Databases]:
    cluster = folder / "postgres"
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.

    def run(program: str, *arguments: str) -> None:
        command = [str(Path(initdb).with_name(program)), "-D", str(cluster), *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def named(name: str) -> Postgres:
        admin = Postgres(cluster, "postgres")
        if (name,) not in admin.execute("SELECT datname FROM pg_database"):
            admin.execute(f"CREATE DATABASE {name}")
        return Postgres(cluster, name)

    if user:
        shutil.chown(folder, user)
    if not cluster.exists():
        run("initdb", "-U", "demur", "-A", "trust", "-E", "UTF8", "--no-locale")
    run("pg_ctl", "-l", f"{cluster}/log", "-o", f"-k {cluster} -c listen_addresses=''", "start")
    try:
        yield named
    finally:
        run("pg_ctl", "stop")
