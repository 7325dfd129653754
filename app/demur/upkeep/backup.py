"""A copy of a live SQLite database, as it was at one moment."""

import os
import shlex
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from demur.errors import DemurError
from demur.storage.engine import describe, parse_url
from demur.storage.jobs import Progress

_BUSY_SECONDS = 30


def open_existing(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise DemurError(f"There is no database at {path}. Name it with --database.")
    # Not read-only, which would leave -wal and -shm files that the server's user may not own.
    address = f"{path.as_uri()}?mode=rw"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=_BUSY_SECONDS)
    try:
        schema_of(connection)
    except sqlite3.Error as error:
        connection.close()
        raise DemurError(f"{path} cannot be read as a demur database: {error}.") from None
    return connection


def schema_of(connection: sqlite3.Connection) -> str:
    return str(connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


_PAGES_A_STEP = 4096
_SIDECAR_SUFFIXES = ("-wal", "-shm", "-journal")
_CHECK_CACHE_KIB = 65_536


@dataclass(frozen=True)
class Backup:
    file: str
    bytes: int
    runs: int
    schema: str


def back_up(
    database: str, file: Path, *, overwrite: bool = False, on_progress: Progress | None = None
) -> Backup:
    """The database is not migrated, so a newer demur can back it up before the upgrade."""
    url = parse_url(database)
    if url.get_backend_name() != "sqlite":
        dump = ["pg_dump", "--format=custom", f"--file={file}", describe(url).replace(":***@", "@")]
        raise DemurError(f"demur backs up only SQLite. For Postgres, run: {shlex.join(dump)}")
    original, file = Path(str(url.database)), file.resolve()
    with closing(open_existing(original)) as source:
        _check_destination(original, file, overwrite)
        # Readable by its owner alone, and beside the final name, so that a rename is atomic.
        handle, name = tempfile.mkstemp(prefix=f".{file.name}.", suffix=".part", dir=file.parent)
        os.close(handle)
        unfinished = Path(name)
        try:
            runs, schema = _write(source, unfinished, on_progress)
            _publish(unfinished, file, overwrite)
        except sqlite3.Error as error:
            raise DemurError(f"No backup was made: {error}.") from None
        finally:
            for suffix in ("", *_SIDECAR_SUFFIXES):
                Path(name + suffix).unlink(missing_ok=True)
    return Backup(str(file), file.stat().st_size, runs, schema)


def _check_destination(original: Path, file: Path, overwrite: bool) -> None:
    own = [Path(f"{original}{suffix}") for suffix in ("", *_SIDECAR_SUFFIXES)]
    if file in own or (file.exists() and any(map(file.samefile, filter(Path.exists, own)))):
        raise DemurError(f"{file} is the database itself. Give the backup another name.")
    if not file.parent.is_dir():
        raise DemurError(f"There is no directory {file.parent}.")
    if file.exists() and not file.is_file():
        raise DemurError(f"{file} is not a file. Give the backup a file's name.")
    if file.exists() and not overwrite:
        raise _taken(file)
    for companion in (Path(f"{file}{suffix}") for suffix in _SIDECAR_SUFFIXES):
        if companion.exists():
            raise DemurError(
                f"{companion} belongs to a database that is open or was not closed, and would "
                "corrupt the backup. Give the backup another name."
            )


def _taken(file: Path) -> DemurError:
    return DemurError(f"{file} exists. Give another name, or pass --overwrite.")


def _write(source: sqlite3.Connection, file: Path, on_progress: Progress | None) -> tuple[int, str]:
    """Returns the number of runs, and the schema."""

    def stepped(_status: int, left: int, pages: int) -> None:
        if on_progress:
            on_progress(pages - left, pages)

    # One snapshot for all the steps. Without it, each write by the server would restart the copy.
    source.execute("BEGIN")
    contents = _contents(source)
    with closing(sqlite3.connect(file, isolation_level=None)) as copy:
        source.backup(copy, pages=_PAGES_A_STEP, progress=stepped)
        source.execute("COMMIT")
        # So that the backup is one file, and reading it makes no others.
        copy.execute("PRAGMA journal_mode=DELETE")
    with closing(sqlite3.connect(file)) as copy:
        copy.execute(f"PRAGMA cache_size=-{_CHECK_CACHE_KIB}")
        (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise DemurError(f"No backup was made, because the copy failed its check: {verdict}")
        if _contents(copy) != contents:
            raise DemurError("No backup was made, because the copy differed from the database.")
    return contents


def _contents(connection: sqlite3.Connection) -> tuple[int, str]:
    return connection.execute("SELECT count(*) FROM run").fetchone()[0], schema_of(connection)


def _publish(unfinished: Path, file: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            # Unlike a rename, this fails if the name was taken while the copy was being made.
            os.link(unfinished, file)
        except OSError:
            if file.exists():
                raise _taken(file) from None
            unfinished.replace(file)  # The file system has no hard links.
    else:
        unfinished.replace(file)
    if os.name == "posix":
        # SQLite has synced the contents. The name is on disk only once its directory is.
        directory = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
