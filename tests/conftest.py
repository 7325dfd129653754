import os
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from demur.server import _background_tasks, create_app
from demur.settings import Settings
from tests.support.api import Api
from tests.support.needs import missing
from tests.support.postgres import find_binaries, running_postgres
from tests.support.server import serving
from tests.support.wiping import wipe

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

for _name in [name for name in os.environ if name.startswith("DEMUR_")]:
    del os.environ[_name]
# Servers and commands that tests start inherit this.
os.environ["DEMUR_EMBEDDING_MODEL"] = "none"


@pytest.fixture(scope="session")
def postgres():
    if (binaries := find_binaries()) is None:
        missing("Postgres is not installed: no initdb was found")
    with running_postgres(binaries) as server:
        yield server


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/demur.db"


@pytest.fixture(params=["sqlite", "postgres"])
def kind(request):
    """A test that needs a database runs on each kind in turn."""
    return request.param


@pytest.fixture
def new_database(request, kind, sqlite):
    def database(migrated=True):
        return (
            sqlite if kind == "sqlite" else request.getfixturevalue("postgres").database(migrated)
        )

    return database


@pytest.fixture
def database(new_database):
    return new_database()


def _in_process(stack, **settings):
    app = create_app(Settings(**settings))
    return stack.enter_context(TestClient(app, base_url="http://localhost"))


@pytest.fixture
def start_app(database):
    """Starts a demur of the test's own, with the settings given."""
    with ExitStack() as stack:
        yield lambda **settings: Api(_in_process(stack, database=database, **settings))


def _only_jobs(store, settings):
    """Checks and alerts would change a test's data under it. Their own tests step them by hand."""
    return {"jobs": _background_tasks(store, settings)["jobs"]}


@pytest.fixture(scope="session")
def shared_client(request, tmp_path_factory):
    """Starting demur costs more than most tests do, so they share one for each kind of database."""
    if find_binaries():
        # Fixtures end in reverse order, and Postgres must outlast the app that uses it.
        request.getfixturevalue("postgres")
    with ExitStack() as stack:

        @cache
        def client(kind):
            url = f"sqlite:///{tmp_path_factory.mktemp('shared')}/demur.db"
            if kind == "postgres":
                url = request.getfixturevalue("postgres").database()
            with patch("demur.server._background_tasks", _only_jobs):
                return _in_process(stack, database=url)

        yield client


@pytest.fixture
def api(shared_client, kind):
    """A demur in this process, with an empty database."""
    http = shared_client(kind)
    wipe(http.app.state.store)
    http.app.state.sign_in_required = False
    http.cookies.clear()
    return Api(http)


@pytest.fixture
def store(api):
    return api.http.app.state.store


@pytest.fixture
def server(database):
    with serving(database) as running:
        yield running
