import re

import pytest
from playwright.sync_api import expect

from tests.support.api import item, ok, refusal
from tests.support.needs import thorough
from tests.support.screens import plotted


def test_a_click_on_a_point_opens_its_runs(api, visit):
    api.add_items(item("g", answerable=False))
    api.add_runs(*(refusal(n, started_at=f"2026-03-0{day}T12:00Z") for n, day in enumerate("2246")))
    tab = visit("/?interval=day")
    assert plotted(tab) == [1, None, 1, None, 1]
    point = tab.locator("#accuracy-chart .scatterlayer .point").first
    point.hover(force=True)
    expect(tab.locator("#accuracy-chart .hovertext")).to_contain_text("2 of 2")
    point.click(force=True)
    expect(tab.locator("h1")).to_have_text("2 runs")


def test_markup_in_a_chart_label_is_drawn_as_text(api, visit):
    api.add_items(item("g"))
    api.add_runs(
        refusal("a", model="old", started_at="2026-03-01"),
        refusal("b", model='<a href="/">x</a>', started_at="2026-03-05"),
    )
    chart = visit("/").locator("#accuracy-chart")
    expect(chart).to_contain_text('<a href="/">x</a>')
    assert chart.locator("a").count() == 0


def test_a_date_range_is_read_in_the_pages_zone(api, visit):
    api.add_runs(
        refusal("a", started_at="2026-03-01T14:00Z"), refusal("b", started_at="2026-03-01T16:00Z")
    )
    tab = visit("/runs", timezone_id="Asia/Tokyo")
    tab.get_by_role("link", name="Use Asia/Tokyo").click()
    tab.locator(".filters .menu summary").click()
    tab.get_by_label("From").fill("2026-03-02T00:00")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator("h1")).to_have_text("1 run")
    expect(tab.locator("time")).to_have_text("2 Mar 2026, 01:00")


def test_an_upload_is_previewed_mapped_and_then_imported(api, visit):
    api.add_runs(refusal("r"))
    tab = visit("/golden")
    content = b"Prompt;label\r\nCan I pay in gold?;1\r\nOpen on Sunday?;0\r\n"
    tab.get_by_label("File").set_input_files(
        {"name": "faq.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(tab.locator("#preview")).to_contain_text("1 is ambiguous")
    tab.locator("[name=map-should_refuse]").select_option("=label")
    importing = tab.get_by_role("button", name="Import 2 items into faq")
    expect(importing).to_be_visible()
    assert api.verdict("r") is None
    importing.click()
    expect(tab.get_by_role("status")).to_contain_text("2 added")
    assert api.verdict("r") == "true_refusal"


def test_an_item_is_edited_from_a_date_and_keeps_what_was_not_touched(api, visit):
    api.add_items(item("g", answerable=False, context=["One", "Two"], metadata={"k": 1}))
    api.add_runs(refusal("feb", started_at="2026-02-10"), refusal("mar", started_at="2026-03-10"))
    tab = visit("/golden/main/items/g")
    tab.get_by_label("Answer it").check()
    tab.get_by_label("Effective from").fill("2026-03-01")
    tab.get_by_role("button", name="Save").click()
    tab.get_by_role("button", name="Save anyway").click()
    expect(tab.get_by_text("In force until 1 Mar 2026")).to_be_visible()
    assert (api.verdict("feb"), api.verdict("mar")) == ("true_refusal", "false_refusal")
    saved = ok(api.get("/golden-sets/main/items/g"))
    assert (saved["context"], saved["metadata"]) == (["One", "Two"], {"k": 1})


def test_a_form_that_is_refused_keeps_what_was_typed(api, visit):
    api.add_items(item("g"))
    tab = visit("/golden/main/new")
    tab.locator("[name=question]").fill("Another question?")
    tab.get_by_label("Refuse it").check()
    tab.locator("[name=id]").fill("g")
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator("[data-error]")).to_contain_text("already has this item")
    expect(tab.locator("[name=question]")).to_have_value("Another question?")
    tab.faults.clear()


def test_a_run_is_labelled_and_deleted_from_its_own_page(api, visit):
    api.add_runs(refusal("r"))
    tab = visit("/runs/r")
    tab.get_by_label("Verdict").select_option("wrong_answer")
    tab.get_by_role("button", name="Label").click()
    expect(tab.locator("#standing")).to_contain_text("it came in as refused")
    tab.get_by_role("button", name="Retract").click()
    expect(tab.locator("#standing")).to_contain_text("Not judged")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Delete").click()
    expect(tab).to_have_url(re.compile(r"/runs\?"))
    assert api.ids() == []


def test_the_api_reference_works_with_no_other_origin(api, visit):
    expect(visit("/docs").get_by_text("Post Runs")).to_be_visible()


@pytest.mark.parametrize("width", [375, thorough(1440)])
def test_no_screen_scrolls_sideways(api, visit, width):
    long = "x" * 200
    api.add_items(item(long, long, answers=[long]))
    api.add_runs(
        refusal("r", long, agent=long, context=long), refusal(long, model=long, eval_id=long)
    )
    for path in (
        "/",
        "/review",
        "/runs",
        "/runs/r",
        "/golden",
        "/golden/main",
        f"/golden/main/items/{long}",
    ):
        tab = visit(path, viewport={"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
