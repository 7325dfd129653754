import html
import json
import re
from urllib.parse import urlsplit

import plotly.graph_objects as go
import pytest

from tests.support.api import answer, item, ok, refusal, segment
from tests.support.fixes import place
from tests.support.html import addresses
from tests.support.needs import sqlite_unless_thorough
from tests.support.server import serving

HOSTILE = "<script>x</script>{{7*7}}<a href=//x>\"'"


@pytest.mark.parametrize("kind", ["sqlite"])
def test_every_chart_is_valid_and_has_no_plotly_template(api):
    api.add_items(item("g", answers=["Yes"]), item("h", "Why?", answerable=False))
    for day in (1, 2, 4):
        fields = {
            "started_at": f"2026-03-0{day}",
            "prompt_version": f"v{day}",
            "confidence": day / 5,
        }
        runs = [refusal(None, **fields), answer(None, **fields), refusal(None, "Why?", **fields)]
        api.add_runs(*runs * 60)
    place(api)
    topic = ok(api.get("/topics"))["items"][0]["id"]
    ok(api.patch(f"/topics/{topic}", {"fixed_at": "2026-03-03"}))
    pages = api.page("/") + api.page("/compare/thresholds")
    figures = [json.loads(html.unescape(f)) for f in re.findall("data-figure='(.*?)'", pages)]
    assert len(figures) == 5
    assert not any("template" in figure["layout"] for figure in figures)
    marks = [mark["text"] for mark in figures[0]["layout"]["annotations"]]
    assert marks == ["v2", "v4", "Fix"]
    for figure in figures:
        assert go.Figure(figure).to_dict()["data"] == figure["data"]


def crawl(api, start, limit=120):
    """Every kind of address that can be reached from the start, with what it gave."""
    seen, waiting, kinds = {}, [start], set()
    while waiting and len(seen) < limit:
        address = waiting.pop(0)
        seen[address] = reply = api.http.get(address)
        if "text/html" in reply.headers["content-type"]:
            for link in map(html.unescape, re.findall(r'(?:href|src)="([^"#]+)', reply.text)):
                parts = urlsplit(link)
                kind = (parts.path, re.sub(r"=[^&]*", "", parts.query).rpartition("&")[2])
                if kind not in kinds:
                    kinds.add(kind)
                    waiting.append(link)
    return seen


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "Post a run"),
        ("/review", "Nothing to review"),
        ("/runs", "No runs yet"),
        ("/golden", "Upload"),
    ],
)
def test_an_empty_page_says_what_to_do_next(api, path, advice):
    assert advice in api.page(path)


@pytest.fixture
def under_a_prefix(database):
    with serving(database, "--root-path", "/tools/demur") as server:
        yield server.api()


@sqlite_unless_thorough
def test_every_link_works_keeps_the_prefix_and_leaves_users_text_as_text(under_a_prefix):
    api = under_a_prefix
    named = dict.fromkeys(["agent", "model", "prompt_version", "reason", "output"], HOSTILE)
    steps = [{"name": HOSTILE, "input": HOSTILE}]
    api.add_items(item(HOSTILE, HOSTILE, answers=[HOSTILE]), to=segment("<b>退 款"))
    api.add_runs(
        refusal("a/b c?退%2F#", HOSTILE, context=HOSTILE, tags=[HOSTILE], steps=steps, **named),
        refusal(HOSTILE, HOSTILE + "!", eval_id=HOSTILE, metadata={HOSTILE: HOSTILE}),
        answer("plain", agent="other"),
    )
    api.label(HOSTILE, "true_refusal", note=HOSTILE, reviewer=HOSTILE)
    pages = crawl(api, "/tools/demur/")
    assert f"/tools/demur/runs/{segment('a/b c?退%2F#')}" in pages
    for address, reply in pages.items():
        assert reply.status_code == 200, address
        if "text/html" in reply.headers["content-type"]:
            assert not re.search("<script>|<a href=//x|<b>", reply.text), address
            assert all(link.startswith("/tools/demur/") for link in addresses(reply.text)), address


def test_a_proxy_may_strip_the_prefix_or_pass_it_on(start_app):
    http = start_app(root_path="/tools/demur").http
    for path in ("/static/icon.svg", "/tools/demur/static/icon.svg", "/tools/demur", "/runs"):
        assert http.get(path).status_code == 200
    assert http.get("/openapi.json").json()["servers"] == [{"url": "/tools/demur"}]


@pytest.mark.parametrize("path", ["/", "/runs", "/review", "/fixes", "/compare"])
def test_a_range_to_the_ends_of_time_is_shown_in_any_zone(api, path):
    api.add_runs(refusal("r", started_at="20260301"))
    ends = {"from": "0001-01-01T00:00:00Z", "to": "9999-12-31T23:59:59Z"}
    assert "1970" in api.page(path, tz="Asia/Tokyo", **ends)
    assert api.run("r")["started_at"] == "2026-03-01T00:00:00Z"


def test_the_question_and_the_reference_are_marked_in_the_context(api):
    api.add_items(item("g", "How long for a refund?", answers=["30 days"]))
    api.add_runs(refusal("r", "How long for a refund?", context="Refunds take <30 days>."))
    marked = '<mark class="asked">Refunds</mark> take &lt;<mark class="reference">30 days</mark>'
    assert marked in api.page("/review")


@pytest.mark.parametrize(
    ("path", "status"),
    [("/runs/nope", 404), ("/?project=nope", 404), ("/?tz=nope", 422), ("/golden/nope", 404)],
)
def test_an_error_is_a_page_with_a_way_back(api, path, status):
    reply = api.http.get(path)
    assert (reply.status_code, '<a class="button" href="/">' in reply.text) == (status, True)
