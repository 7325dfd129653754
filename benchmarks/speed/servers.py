"""The processes under measurement: demur itself, and a Postgres with its stock settings."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psycopg

from benchmarks.speed.client import Client

DEMUR = str(Path(sys.executable).with_name("demur"))


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    seconds_to_start: float

    def mebibytes(self, measure: str = "VmRSS") -> float:
        """Resident now, or with `VmHWM` at the most. Linux only."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(measure)) / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[str], port: int, health: str) -> Iterator[Server]:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while not _answers(port, health):
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} stopped before it was healthy")
            time.sleep(0.01)
        yield Server(port, process.pid, time.perf_counter() - started)
    finally:
        process.terminate()
        process.wait()


@contextmanager
def demur(database: str) -> Iterator[Server]:
    port = free_port()
    with running(
        [DEMUR, "serve", "--database", database, f"--port={port}"], port, "/healthz"
    ) as up:
        yield up


def peak_mebibytes(*arguments: str) -> float:
    """Run a demur command, and give the most memory that it held."""
    # Through a small parent: a child's peak starts from what its parent held when it forked.
    watch = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", watch, DEMUR, *arguments])) / 1024


def _answers(port: int, path: str) -> bool:
    with suppress(OSError, RuntimeError), Client(port) as client:
        client.get(path)
        return True
    return False


@dataclass(frozen=True)
class Databases:
    """A source of empty databases of one kind."""

    new: Callable[[], str]
    size: Callable[[str], int]
    # Does now what the database would do by itself within a minute or two.
    settle: Callable[[str], object]


@contextmanager
def sqlite(folder: Path) -> Iterator[Databases]:
    numbers = count()

    def size(url: str) -> int:
        path = Path(url.removeprefix("sqlite:///"))
        return sum(each.stat().st_size for each in path.parent.glob(f"{path.name}*"))

    with tempfile.TemporaryDirectory(dir=folder) as own:
        yield Databases(lambda: f"sqlite:///{own}/{next(numbers)}.db", size, lambda _: None)


@contextmanager
def postgres(folder: Path) -> Iterator[Databases]:
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    numbers = count()
    with tempfile.TemporaryDirectory(dir=folder) as own:
        if user:
            shutil.chown(own, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(Path(found).with_name(program)), "-D", f"{own}/data", *arguments]
            subprocess.run(command, user=user, cwd=own, check=True, capture_output=True)

        def new() -> str:
            name = f"speed_{next(numbers)}"
            _execute(f"postgresql://demur@/postgres?host={own}", f"CREATE DATABASE {name}")
            return f"postgresql://demur@/{name}?host={own}"

        run("initdb", "-U", "demur", "-A", "trust", "-E", "UTF8", "--no-locale")
        run("pg_ctl", "-l", f"{own}/log", "-w", "-o", f"-k {own} -c listen_addresses=''", "start")
        try:
            yield Databases(
                new,
                lambda url: _execute(url, "SELECT pg_database_size(current_database())"),
                lambda url: _execute(url, "VACUUM ANALYZE"),
            )
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def _execute(url: str, statement: str) -> int:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return int(cursor.fetchall()[0][0]) if cursor.description else 0
