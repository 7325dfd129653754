import os
import resource
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.api import ok, refusal
from tests.support.needs import missing, thorough
from tests.support.postgres import find_binaries, running_postgres
from tests.support.server import serving
from tests.support.traffic import Traffic
from tests.support.waiting import until


def assert_told_to_retry(replies):
    assert {(r.status_code, r.headers.get("retry-after")) for r in replies} == {(503, "5")}


def assert_recovers(server, traffic):
    with traffic.flowing(server):
        traffic.wait_for_more()
    api = server.api()
    until(lambda: ok(api.get("/checks"))["waiting"] == 0)
    causes = [line for line in server.log.read_text().splitlines() if "is unavailable" in line]
    assert 1 <= len(causes) <= 6


@pytest.fixture(params=["file size limit", thorough("small disk")])
def disk(request, tmp_path):
    """Gives a way to leave a server no room, in `tmp_path`, for the length of a block."""

    @contextmanager
    def limited(server):
        pid, size = server.process.pid, (tmp_path / "demur.db-wal").stat().st_size
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, usual[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

    @contextmanager
    def filled(_server):
        with (tmp_path / "filler").open("wb") as filler, suppress(OSError):
            while True:
                os.write(filler.fileno(), bytes(65536))
        yield
        (tmp_path / "filler").unlink()

    if request.param == "file size limit":
        if not hasattr(resource, "prlimit"):
            pytest.skip("only Linux can limit a running process")
        yield limited
        return
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path]).returncode:
        pytest.skip("this user may not mount a file system")
    yield filled
    subprocess.run(["umount", tmp_path], check=True)


def test_a_full_disk_refuses_writes_serves_reads_and_needs_no_restart(disk, sqlite):
    traffic = Traffic()
    with serving(sqlite) as server:
        api = server.api()
        api.add_runs(refusal("before"))
        assert ok(api.http.get("/healthz")) == {"status": "ok"}
        with disk(server), traffic.flowing(server):
            until(lambda: len(traffic.refusals) > 20)
            assert api.metrics()["runs"] >= 1
            assert "before" in api.ids(q="gold")
            api.page("/runs")
            assert "read_only" in api.page("/healthz")
            assert "demur_database_up 0" in api.page("/metrics")
        assert_told_to_retry(traffic.refusals)
        assert_recovers(server, traffic)
    traffic.assert_kept(sqlite)


@pytest.mark.parametrize("mode", ["immediate", thorough("fast")])
def test_a_postgres_restart_gives_503_and_needs_no_restart_of_demur(mode):
    traffic = Traffic()
    with running_postgres(find_binaries() or missing("Postgres is not installed")) as postgres:
        with serving(database := postgres.database()) as server:
            http = server.api().http
            with traffic.flowing(server):
                traffic.wait_for_more()
                postgres.stop(mode)
                until(lambda: len(traffic.refusals) > 20)
                others = [http.get("/healthz"), http.get("/runs")]
                postgres.start()
            assert_told_to_retry(traffic.refusals + others)
            assert_recovers(server, traffic)
        traffic.assert_kept(database)
