import pytest

from tests.support.judge import standing_in


@pytest.fixture
def kind():
    """The harness has no SQL of its own."""
    return "sqlite"


@pytest.fixture
def agent():
    with standing_in() as server:
        yield server
