from playwright.sync_api import expect

from tests.browser.test_team import join, locked  # noqa: F401 (a fixture)
from tests.support.api import ok, refusal


def saved(tab):
    expect(tab.get_by_text("Saved.", exact=True)).to_be_visible()


def test_no_form_discards_what_was_typed_beside_it(api, visit):
    tab, asked = visit("/settings/privacy"), []
    tab.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    tab.get_by_label("Email addresses").check()
    tab.get_by_label("Drop text after").fill("30")
    tab.get_by_label("The id").fill("u-1")
    tab.get_by_role("button", name="Save").click()
    saved(tab)
    settings = ok(api.get("/settings"))
    assert (settings["redact"], settings["drop_text_after_days"], len(asked)) == (["email"], 30, 1)
    expect(tab.get_by_label("The id")).to_have_value("u-1")

    tab.get_by_label("Phone numbers").check()
    expect(tab.get_by_text("Saved.", exact=True)).to_be_hidden()
    tab.get_by_role("button", name="Erase").click()
    expect(tab.locator("#erased")).to_contain_text("No run or golden item")
    expect(tab.get_by_label("Phone numbers")).to_be_checked()

    tab.get_by_role("link", name="Detection").click()
    tab.get_by_label("Phrases").fill("front desk")
    tab.get_by_role("button", name="Save and detect again").click()
    saved(tab)
    assert "queued" in tab.url
    assert ok(api.get("/settings"))["refusal_phrases"] == ["front desk"]


def test_back_shows_the_settings_that_stand_and_reverts_no_colleague(api, visit):
    def save_target(tab, target):
        tab.get_by_label("Labels a day").fill(target)
        with tab.expect_navigation():
            tab.get_by_role("button", name="Save").click()

    tab = visit("/settings")
    save_target(tab, "10")
    save_target(visit("/settings"), "20")
    tab.go_back()
    tab.get_by_label("Shown beside every run").fill("Be kind")
    tab.get_by_role("button", name="Save").click()
    saved(tab)
    settings = ok(api.get("/settings"))
    assert (settings["daily_target"], settings["guidelines"]) == (20, "Be kind")


def test_a_name_half_typed_outlasts_revoking_a_key(locked, open_tab):  # noqa: F811
    url, _, link = locked
    tab = join(open_tab(url), link, "owner@example.com")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto("/settings/keys")
    tab.get_by_label("Name").fill("Half typed")
    tab.get_by_role("button", name="Revoke").click()
    expect(tab.get_by_text("not sent yet")).to_be_visible()
    expect(tab.get_by_label("Name")).to_have_value("Half typed")


def test_back_after_signing_out_shows_no_run(locked, open_tab):  # noqa: F811
    url, api, link = locked
    api.add_runs(refusal("r", "Where is my wombat?"))
    tab = join(open_tab(url), link, "owner@example.com")
    tab.goto("/runs/r")
    expect(tab.locator("main")).to_contain_text("wombat")
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_role("button", name="Sign in")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_role("button", name="Sign in")).to_be_visible()
    assert "wombat" not in tab.content()
