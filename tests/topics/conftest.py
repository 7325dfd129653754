import pytest

from demur.topics.worker import catch_up
from tests.support.api import ok


@pytest.fixture
def topics(api, store):
    """The rows of To fix, once the background work is done."""

    def listed(**filters):
        catch_up(store.project(), api.http.app.state.settings)
        return ok(api.get("/topics", **filters))["items"]

    return listed
