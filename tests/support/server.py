"""A real `demur serve` in a process of its own."""

import multiprocessing
import os
import socket
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from demur.cli import main
from tests.support.api import Api

# Each server is forked from a process that has already imported demur, which saves seconds.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["demur.cli.serve", "demur.server", __name__])

DEMUR = str(Path(sys.executable).with_name("demur"))


@dataclass
class Server:
    url: str
    process: multiprocessing.Process
    log: Path

    def api(self, **options):
        return Api(httpx2.Client(base_url=self.url, timeout=120, trust_env=False, **options))

    def stop(self):
        self.process.terminate()
        self.process.join(60)

    def kill(self):
        self.process.kill()
        self.process.join()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(database, *arguments, port=None, env=None, may_fail=False):
    port = port or free_port()
    command = ["serve", "--database", database, "--port", str(port), *arguments]
    with tempfile.NamedTemporaryFile("w") as log:
        environment = {**os.environ, "TZ": "America/St_Johns", **(env or {})}
        process = _FORKS.Process(target=_run, args=(command, environment, log.name))
        process.start()
        server = Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        try:
            _wait_until_healthy(server)
            yield server
        finally:
            server.stop()
        assert may_fail or "Traceback" not in server.log.read_text(), server.log.read_text()


def _run(command, environment, log):
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    # This stand-in for standard input is not inherited, so workers could not reopen it.
    sys.stdin = None
    main(command)


def _wait_until_healthy(server):
    deadline = time.monotonic() + 120
    while server.process.is_alive() and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{server.url}/healthz", trust_env=False).is_success:
                return
        time.sleep(0.05)
    raise AssertionError(f"The server did not start:\n{server.log.read_text()}")
