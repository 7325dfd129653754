from contextlib import closing
from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from demur.demo.database import fill
from demur.storage.store import Store
from tests.support.server import serving


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('demo')}/demur.db"
    with closing(Store.open(database)) as store:
        fill(store, datetime(2026, 6, 1, tzinfo=UTC))
    with serving(database) as server:
        yield server.url


def violations(tab):
    return [found["id"] for found in Axe().run(tab).response["violations"]]


def test_the_mark_at_the_dip_leads_to_the_sentence_that_came_with_it(demo, open_tab):
    tab = open_tab(demo)
    tab.goto("/", timeout=120_000)  # The first chart of a new server imports plotly.
    tab.locator("#accuracy-chart .annotation-text", has_text="web-chat v3").click()
    expect(tab.locator("h1")).to_contain_text("v3 is worse than v2")
    added = tab.locator("#prompt-diff ins")
    expect(added).to_contain_text("Never make a mistake about policy, no exceptions.")
    expect(added).to_be_in_viewport()
    assert violations(tab) == []


def test_the_slider_shows_what_would_be_refused_and_the_address_keeps_it(demo, open_tab):
    tab = open_tab(demo)
    tab.goto("/compare/thresholds?source=eval&at=0")
    expect(tab.locator("#held-back h2")).to_have_text("0 answers and drafts would be refused")
    tab.wait_for_selector("#curve-chart .point")
    tab.get_by_label("Threshold", exact=True).fill("0.7")
    expect(tab.locator("#at-threshold")).to_contain_text("Refusing under 0.7")
    expect(tab.locator(".held")).to_have_count(10)
    assert tab.url.endswith("at=0.7")
    recall = float(tab.locator("#at-threshold").get_attribute("data-recall"))
    tab.wait_for_function(
        "x => document.getElementById('curve-chart').data[1].x[0] === x", arg=recall
    )
    assert violations(tab) == []


def test_a_gap_is_found_and_fixed_one_fall_is_confirmed_and_one_fix_did_not_hold(demo, open_tab):
    tab = open_tab(demo)
    tab.goto("/", timeout=120_000)
    tab.locator("#to-fix").get_by_role("link", name="See all").click()
    rows = tab.locator(".fix-row")
    expect(rows.filter(has_text="Regressed")).to_contain_text("Mend retrieval")
    assert violations(tab) == []

    rows.filter(has_text="Write an article").locator(".fix-title").first.click()
    tab.get_by_label("What was done").fill("Published an article")
    tab.get_by_role("button", name="Mark fixed").click()
    expect(tab.locator("#summary")).to_contain_text("too early to tell")

    tab.goto("/")
    tab.locator("#accuracy-chart .annotation-text", has_text="Fix").nth(1).click()
    expect(tab.locator("#summary")).to_contain_text("It worked")
    expect(tab.locator("#summary")).to_contain_text("Gear hire")
    tab.get_by_role("button", name="Add to the golden set").click()
    expect(tab.get_by_role("status")).to_contain_text("now guards this fix")
    assert violations(tab) == []
