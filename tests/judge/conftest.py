from datetime import timedelta

import pytest

from demur.judge import enrolment, meter, worker
from demur.judge.client import Judge
from demur.rules.instants import now
from demur.settings import Settings
from tests.support.judge import standing_in


@pytest.fixture
def stand_in():
    with standing_in() as server:
        yield server


@pytest.fixture
def new_judge(stand_in):
    def judge(model="small", **settings):
        named = {f"judge_{name}": value for name, value in settings.items()}
        return Judge(Settings(judge_url=stand_in.url, judge_model=model, **named))

    return judge


@pytest.fixture
def work(api, store, new_judge):
    """Does what a replica's judge thread would, until nothing is due."""

    def until_idle(**settings):
        judge = new_judge(**settings)
        while worker.work(store, judge):
            pass

    # The shared demur's routes then know of the judge, though it has no thread.
    state = api.http.app.state
    usual, state.settings = state.settings, new_judge().settings
    yield until_idle
    state.settings = usual


@pytest.fixture
def wait(monkeypatch):
    """Moves the judge's clock on."""
    waited = []
    for module in (worker, enrolment, meter):
        monkeypatch.setattr(module, "now", lambda: now() + sum(waited, timedelta()))
    return lambda **span: waited.append(timedelta(**span))
