import re

import pytest

from tests.support.api import refusal
from tests.support.html import addresses, visible_text

SCREENS = ("/", "/runs", "/review", "/compare", "/compare/thresholds", "/compare/prompts")


@pytest.fixture
def kind():
    return "sqlite"


def test_a_date_takes_the_place_of_a_recent_period(api):
    api.add_runs(refusal("old", started_at="2020-01-01T00:00:00Z"))
    for path in SCREENS:
        page = api.page(path, last="24h", to="2020-02-01")
        assert not [each for each in addresses(page) if "last=" in each and "to=" in each]
    assert "1 run " in visible_text(api.page("/runs", last="24h", to="2020-02-01"))


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        ({"from": "2020-03-01", "to": "2020-02-01"}, "“From” must be earlier than “Before”."),
        ({"to": "soon"}, "Before: "),
    ],
)
def test_dates_that_cannot_apply_are_explained_beside_the_filters(api, dates, message):
    api.add_runs(refusal("a"))
    for path in SCREENS:
        assert f'id="dates-problem">{message}' in api.page(path, **dates)
    assert api.get("/runs", **dates).status_code == 422
    assert api.http.post("/review/unskip", params=dates).status_code == 422


def test_clear_keeps_the_source_and_the_pages_own_choices(api):
    api.add_runs(refusal("a"), refusal("e", eval_id="e", agent="x"))

    def cleared(path, **query):
        link = re.search(r"<a [^>]*>Clear</a>", api.page(path, agent="x", source="eval", **query))
        return addresses(link[0])[0]

    assert cleared("/") == "/?source=eval"
    assert cleared("/review", kind="answers") == "/review?source=eval&kind=answers"
    assert cleared("/compare/thresholds", percent=90).endswith("?source=eval&percent=90")
    assert cleared("/runs") == "/runs"


def test_too_fine_a_period_is_explained_beside_its_switch(api):
    api.add_runs(refusal("a", started_at="2020-01-01"), refusal("b", started_at="2021-04-01"))
    api.label("a", "true_refusal")
    assert 'role="alert">That is too many points' in api.page("/", interval="hour")
