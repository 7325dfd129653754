import pytest

from demur.settings import Settings
from tests.support.receiver import receiving


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture
def allowing(api):
    """The shared demur's routes may reach this machine. Its background sender still may not."""
    state = api.http.app.state
    usual = state.settings
    state.settings = Settings(alert_networks="127.0.0.1", public_url="https://demur.test/x")
    yield state.settings
    state.settings = usual
