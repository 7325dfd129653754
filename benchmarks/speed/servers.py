"""Starting a server, and reading its processor time and memory from Linux's /proc."""

import os
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from benchmarks.speed.client import connect
from benchmarks.speed.databases import Database

# Background tasks look for work once a second, and may pass over one turn.
_IDLE_SECONDS, _IDLE_SHARE = 3, 0.1
_THIS_CHECKOUT = Path(__file__).parents[2]
_DEMUR = "import demur.cli; demur.cli.main()"
_NO_BACKGROUND = (
    "from unittest import mock;"
    "mock.patch('demur.server._background_tasks', return_value={}).start();"
)


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    database: Database
    has_background: bool

    def cpu_seconds(self) -> float:
        """Of the server, the database, and all their children, living or not."""
        ticks, children = {}, defaultdict(list)
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                pid, fields = int(stat.parent.name), stat.read_text().rpartition(")")[2].split()
                ticks[pid] = sum(map(int, fields[11:15]))
                children[int(fields[1])].append(pid)
        family = [self.pid, *self.database.pids]
        for pid in family:
            family.extend(children[pid])
        return sum(ticks[pid] for pid in family) / os.sysconf("SC_CLK_TCK")

    def cost(self, work: Callable[..., object], *arguments: object) -> float:
        """The processor seconds that are spent while `work` is called."""
        before = self.cpu_seconds()
        work(*arguments)
        return self.cpu_seconds() - before

    def wait_until_idle(self) -> None:
        while (
            self.has_background
            and self.cost(time.sleep, _IDLE_SECONDS) > _IDLE_SHARE * _IDLE_SECONDS
        ):
            pass

    def mebibytes(self, measure: str = "VmRSS") -> float:
        """Resident now or, with `VmHWM`, at the most."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(measure)) / 1024


def demur(
    database: Database, *, background: bool = False, checkout: Path = _THIS_CHECKOUT
) -> AbstractContextManager[Server]:
    """Without `background` nothing is checked or placed, so a request's cost is its own."""
    if not (checkout / "app/demur").is_dir():
        raise FileNotFoundError(f"{checkout} is not a checkout of demur")
    program = _DEMUR if background else _NO_BACKGROUND + _DEMUR
    python = ["env", f"PYTHONPATH={checkout / 'app'}", sys.executable]
    command = [*python, "-c", program, "serve", "--database", database.url]
    return running(command, "/healthz", database, background=background)


@contextmanager
def running(
    command: Sequence[str], health: str, database: Database, *, background: bool
) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = int(probe.getsockname()[1])
    process = subprocess.Popen([*command, f"--port={port}"], stdout=subprocess.DEVNULL)
    try:
        with connect(port) as http:
            while not _answers(http, health):
                if process.poll() is not None:
                    raise RuntimeError("The server stopped before it was healthy")
                time.sleep(0.05)
        yield Server(port, process.pid, database, background)
    finally:
        process.terminate()
        process.wait()


def _answers(http: httpx2.Client, path: str) -> bool:
    with suppress(httpx2.TransportError):
        return http.get(path).is_success
    return False
