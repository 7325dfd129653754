import os
import shutil
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from demur.errors import DemurError
from demur.storage.store import Store
from tests.support.api import item, ok, refusal
from tests.support.needs import missing
from tests.support.waiting import until

PGBOUNCER = """
[databases]
* = host={directory} user=demur
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
"""


def test_a_sqlite_that_is_too_old_is_named_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 5))
    with pytest.raises(DemurError, match=r"SQLite 3\.37 or later"):
        Store.open(f"sqlite:///{tmp_path}/old.db")
    assert not (tmp_path / "old.db").exists()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def database(postgres, tmp_path):
    """An empty database, behind PgBouncer in transaction mode."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        missing("PgBouncer is not installed")
    direct = sa.make_url(postgres.database(migrated=False))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = tmp_path / "pgbouncer.ini"
    config.write_text(PGBOUNCER.format(directory=direct.query["host"], port=port))
    as_user = ["-u", "nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
    with subprocess.Popen([program, "-q", *as_user, config]) as process:
        try:
            until(lambda: is_listening(port))
            yield f"postgresql://demur@127.0.0.1:{port}/{direct.database}"
        finally:
            process.kill()


def test_postgres_works_behind_pgbouncer_in_transaction_mode(start_app):
    api = start_app()
    api.add_items(item("g"))

    def post_and_read(number):
        api.add_runs(refusal(f"r{number}"))
        ok(api.get(f"/runs/r{number}"))

    with ThreadPoolExecutor(4) as clients:
        list(clients.map(post_and_read, range(24)))
    assert api.verdicts() == {"false_refusal": 24}
    assert "r23" in api.get("/export/runs").text
