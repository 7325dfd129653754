import pytest

from tests.support.judge import standing_in
from tests.support.needs import thorough


@pytest.fixture(params=["sqlite", thorough("postgres")])
def kind(request):
    """The harness has no SQL of its own."""
    return request.param


@pytest.fixture
def agent():
    with standing_in() as server:
        yield server
