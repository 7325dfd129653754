import time

from playwright.sync_api import expect

from tests.support.api import answer, ok, refusal
from tests.support.steps import blocked


def test_dates_replace_a_recent_period_and_are_checked_in_place(api, visit):
    api.add_runs(refusal("old", started_at="2020-01-01T00:00:00Z"))
    tab = visit("/runs?last=30d")
    tab.get_by_text("Last 30 days").first.click()
    tab.get_by_label("Before").fill("2020-02-01T00:00")
    tab.get_by_label("From").fill("2020-03-01T00:00")
    tab.get_by_role("button", name="Apply").click()
    assert "earlier than" in tab.get_by_label("Before").evaluate("box => box.validationMessage")
    tab.get_by_label("From").fill("")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator("h1")).to_have_text("1 run")
    expect(tab.locator(".filters summary")).to_have_text("Start – 1 Feb 2020")
    assert "last=" not in tab.url


def test_thresholds_keeps_its_target_and_slider_when_the_filters_change(api, visit):
    api.add_runs(*(answer(n, confidence=n / 4, agent="ab"[n % 2]) for n in range(4)))
    tab = visit("/compare/thresholds?percent=80&at=0.5")
    tab.get_by_role("slider").press("ArrowRight")
    with tab.expect_navigation(url="**agent=a**"):
        tab.get_by_label("Agent").select_option("a")
    expect(tab.get_by_role("slider")).to_have_value("0.51")
    tab.get_by_role("slider").press("ArrowRight")
    with tab.expect_navigation(url=lambda url: "agent" not in url):
        tab.get_by_role("link", name="Clear").click()
    expect(tab.get_by_role("slider")).to_have_value("0.52")
    expect(tab.get_by_label("Answer precision wanted")).to_have_value("80")


def test_the_second_click_of_a_double_click_sends_nothing(api, visit):
    hook = {"name": "team", "kind": "slack", "url": "https://hooks.example.com/x"}
    tab, posted = visit("/settings/alerts"), []
    tab.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    tab.get_by_label("Name").fill(hook["name"])
    tab.get_by_label("Address").fill(hook["url"])
    tab.get_by_role("button", name="Add a destination").click()
    expect(tab.get_by_role("button", name="Send a test")).to_be_visible()

    # The reply came between the two clicks, and another form's button is now under the pointer.
    tab.get_by_text("Add a rule: a growing review backlog").click()
    tab.get_by_role("button", name="Add the rule").hover()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Add the rule").dblclick()
    assert (len(posted), len(ok(api.get("/alerts/rules"))["items"])) == (2, 1)


def test_a_note_on_a_fix_outlasts_a_rename_and_a_colleagues_old_page(api, visit):
    api.add_runs(blocked(id="r"))
    tab = visit("/fixes")
    deadline = time.monotonic() + 20
    while not tab.get_by_text("pytest missing").count() and time.monotonic() < deadline:
        tab.reload()
    tab.get_by_role("link", name="pytest missing").click()
    colleague = visit(tab.url.partition("?")[0])
    tab.get_by_label("What was done").fill("Installed it")
    tab.get_by_label("Title").fill("No pytest")
    tab.get_by_role("button", name="Rename").click()
    expect(tab.locator("h1")).to_contain_text("No pytest")
    expect(tab.get_by_label("What was done")).to_have_value("Installed it")
    tab.get_by_role("button", name="Mark fixed").click()
    expect(tab.locator("#summary")).to_contain_text("Installed it")

    colleague.get_by_role("button", name="Ignore").click()
    expect(colleague.get_by_text("Someone changed this fix")).to_be_visible()
    colleague.faults.clear()
    tab.reload()
    expect(tab.locator("#summary")).to_contain_text("Marked fixed")
    expect(tab.locator("#summary")).to_contain_text("Installed it")
