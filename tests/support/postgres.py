"""A throw-away Postgres server."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from demur.storage.store import Store

_TEMPLATE = "migrated"


def find_binaries():
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else on_path
    return Path(found).parent if found else None


class Postgres:
    def __init__(self, socket_directory, start, stop):
        self.start, self.stop = start, stop
        self._directory = socket_directory
        self._numbers = count()
        self._execute(f"CREATE DATABASE {_TEMPLATE}")
        Store.open(self._url(_TEMPLATE)).close()

    def database(self, migrated=True):
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {_TEMPLATE if migrated else 'template0'}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://demur@/{name}?host={self._directory}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


@contextmanager
def running_postgres(binaries):
    with tempfile.TemporaryDirectory(prefix="demur-pg-") as directory:
        user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
        if user:
            shutil.chown(directory, user)

        def run(program, *arguments):
            command = [binaries / program, "-D", f"{directory}/data", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, capture_output=True)

        run("initdb", "-U", "demur", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        # A zone far from UTC, to catch anything that leans on the database's own.
        options = f"-k {directory} -c listen_addresses='' -c fsync=off -c timezone=Asia/Kathmandu"

        def start():
            run("pg_ctl", "-l", f"{directory}/log", "-w", "-o", options, "start")

        def stop(mode="immediate"):
            run("pg_ctl", "-m", mode, "stop")

        start()
        try:
            yield Postgres(directory, start, stop)
        finally:
            if Path(directory, "data/postmaster.pid").exists():
                stop()
