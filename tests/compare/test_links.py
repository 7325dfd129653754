"""Every number opens just the runs that it counted."""

import html
import re

import pytest

from tests.support.api import answer, refusal
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough
from tests.support.versions import add_questions, pass_over

LINK = re.compile(r'(?s)<a [^>]*href="((?:/compare)?/runs\?[^"]*)"[^>]*>(.*?)</a>')


def follow_every_number(api, page):
    """A link's last number is how many runs it counted."""
    found = LINK.findall(page)
    for address, words in found:
        counted = re.findall(r"\d+", visible_text(words))[-1]
        heading = re.search(r"<h1>(\d+) runs?</h1>", api.page(html.unescape(address)))
        assert heading[1] == counted, (visible_text(words), address)
    return len(found)


@pytest.fixture
def traffic(api):
    add_questions(api, 12, unanswerable=[0, 1])
    for night in ("mon", "tue", "wed"):
        api.add_runs(*pass_over(12, "v1", night, refusing=range(1, 5), environment="ci"))
    api.add_runs(*pass_over(9, "v2", "thu", refusing=[0, 1, 7], environment="ci"))
    api.add_runs(*pass_over(7, "v1", refusing=range(6), environment="prod"))
    more = {"prompt_version": "v2", "eval_id": "thu"}
    api.add_runs(
        refusal("miss", "Question 9?", context=[], **more),
        refusal("crash", "Question 10?", outcome="error", **more),
    )
    for n in range(30):
        live = {"prompt_version": f"v{n % 2 + 1}", "environment": "prod"}
        api.add_runs((refusal if n % 3 else answer)(f"live{n}", f"Other {n}?", **live))
        api.label(f"live{n}", "true_refusal" if n % 3 else "correct_answer")
    return api


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"eval_id": "latest", "a": "v1", "b": "v2"},
        {"source": "live", "last": "7d"},
        {"by": "eval_id", "a": "mon", "b": "latest"},
        {"by": "source", "a": "eval", "b": "live", "environment": "prod"},
    ],
)
@sqlite_unless_thorough
def test_on_compare(traffic, asked):
    assert follow_every_number(traffic, traffic.page("/compare", **asked)) >= 14


@pytest.mark.parametrize("asked", [{}, {"environment": "prod", "last": "30d"}])
def test_on_the_overviews_eval_gap(traffic, asked):
    card = re.search(r'(?s)id="eval-gap">.*?</section>', traffic.page("/", **asked))[0]
    assert "on the shared items" in card
    assert follow_every_number(traffic, card) >= 6


def test_the_runs_behind_a_paired_figure_are_paged(api):
    add_questions(api, 60)
    api.add_runs(*pass_over(60, "v1"), *pass_over(60, "v2", refusing=range(55)))
    first = api.page("/compare/runs", a="v1", b="v2", figure="regressed")
    rest = api.page(html.unescape(re.search(r'href="([^"]*cursor=[^"]*)"', first)[1]))
    listed = re.findall(r'href="/runs/v2%2F(\d+)"', first + rest)
    assert sorted(map(int, listed)) == list(range(55))
    assert api.http.get("/compare/runs?a=v1&b=v2&figure=other").status_code == 422
