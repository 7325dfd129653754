from playwright.sync_api import expect

from tests.support.api import item, ok, refusal
from tests.support.screens import plotted, press, shown_run
from tests.support.server import serving


def refusals(count, **fields):
    return [refusal(f"r{n}", f"Question {n}?", **fields) for n in range(count)]


def test_labels_and_undo_move_the_figure_and_the_chart(server, open_tab):
    server.api().add_runs(*refusals(3, started_at="2026-03-02T10:00Z"))
    review, overview = open_tab(server.url), open_tab(server.url)
    review.goto("/review")
    press(review, "t")
    second = shown_run(review)
    press(review, "f")
    overview.goto("/")
    expect(overview.locator("h1")).to_contain_text("Too aggressive: about 50% of refusals")
    expect(overview.locator("h1")).to_contain_text("estimated from 2 judged")
    assert plotted(overview) == [0.5]

    press(review, "z")
    assert shown_run(review) == second
    press(review, "t")
    press(review, "t")
    expect(review.get_by_role("heading", name="All done")).to_be_visible()
    overview.reload()
    expect(overview.locator("h1")).to_contain_text("Healthy: 3 of 3")
    assert plotted(overview) == [1]


def test_unjudged_refusals_come_first_then_doubtful_then_other_golden_verdicts(api, visit):
    api.add_items(item("g", answers=["yes"]))
    api.add_runs(refusal("golden"), refusal("doubtful", context="no"), refusal("unjudged", "Eh?"))
    tab, order = visit("/review"), []
    for _ in range(3):
        order.append(shown_run(tab))
        press(tab, "t")
    assert order == ["unjudged", "doubtful", "golden"]
    label = api.run("unjudged")["labels"][0]
    assert (label["selection"], label["draw"]["pool_size"]) == ("drawn", 1)


def test_a_key_in_the_note_only_types_and_a_key_after_a_click_labels(api, visit):
    api.add_runs(refusal("a/b\nc"))
    tab = visit("/review")
    tab.keyboard.press("n")
    tab.keyboard.type("tfsuz 1")
    tab.keyboard.press("Enter")
    tab.keyboard.press("2")
    tab.locator(".question").click()
    press(tab, "f")
    (label,) = api.run("a/b\nc")["labels"]
    assert (label["verdict"], label["note"]) == ("false_refusal", "tfsuz 1")
    assert label["reason_code"] == "retrieval_miss"


def test_a_key_pressed_twice_or_held_labels_only_the_run_that_was_shown(api, visit):
    api.add_runs(*refusals(3))
    tab = visit("/review")
    shown = shown_run(tab)
    send = "keys => keys.forEach(k => document.body.dispatchEvent(new KeyboardEvent('keydown', k)))"
    tab.evaluate(send, [{"key": key, "bubbles": True} for key in "ttfs"])
    expect(tab.locator("#tally")).to_contain_text("1 labelled")
    tab.evaluate(send, [{"key": "t", "bubbles": True, "repeat": True}])
    press(tab, "s")
    assert api.ids(verdict=["true_refusal", "false_refusal"]) == [shown]
    assert len(api.run(shown)["labels"]) == 1


def test_skipped_runs_are_not_called_done_and_can_be_brought_back(api, visit):
    api.add_runs(*refusals(3))
    tab = visit("/review")
    for key in "tss":
        press(tab, key)
    expect(tab.get_by_role("heading", name="2 skipped")).to_be_visible()
    tab.get_by_role("button", name="Bring back").click()
    expect(tab.locator("#tally")).to_have_text("1 labelled · 2 left")


def test_a_label_that_fails_to_save_says_so_and_stays_on_screen(sqlite, open_tab):
    with serving(sqlite) as server:
        server.api().add_runs(*refusals(2))
        tab = open_tab(server.url)
        tab.goto("/review")
    shown = shown_run(tab)
    tab.keyboard.press("t")
    expect(tab.locator("#alert")).to_contain_text("Not saved")
    assert shown_run(tab) == shown
    tab.faults.clear()

    with serving(sqlite, port=server.url.rpartition(":")[2]) as server:
        press(tab, "t")
        expect(tab.locator("#alert")).to_be_hidden()
        assert server.api().ids(verdict="true_refusal") == [shown]


def test_the_filter_holds_through_a_label_a_reload_and_back(api, visit):
    api.add_runs(*refusals(2, agent="mine"), refusal("other", agent="theirs"))
    tab = visit("/review")
    tab.get_by_label("Agent").select_option("mine")
    expect(tab.locator("#tally")).to_contain_text("2 left")
    press(tab, "t")
    tab.reload()
    tab.get_by_role("link", name="Open this run").click()
    tab.go_back()
    expect(tab.get_by_label("Agent")).to_have_value("mine")
    expect(tab.locator("#tally")).to_have_text("1 labelled · 1 left")


def test_one_key_links_a_run_to_a_nearby_golden_item(api, visit):
    api.add_items(item("g", "Do you accept gold coins?"), item("far", "When do you open?"))
    api.add_runs(refusal("r", "Can I pay with gold coins?"))
    tab = visit("/review")
    press(tab, "a")
    expect(tab.locator(".golden")).to_contain_text("Should have answered")
    assert api.run("r")["golden"]["id"] == "g"
    press(tab, "x")
    assert api.verdict("r") is None


def test_a_refusal_can_be_added_to_the_golden_set(api, visit):
    api.add_runs(refusal("r"), refusal("twin"))
    tab = visit("/review")
    shown = shown_run(tab)
    tab.keyboard.press("g")
    tab.keyboard.press("ArrowDown")
    press(tab, "Enter")
    (added,) = ok(api.get("/golden-sets/reviewed/items"))["items"]
    assert (added["question"], added["answerable"]) == ("Can I pay in gold?", False)
    assert (api.verdicts(), shown_run(tab)) == ({"true_refusal": 2}, shown)


def test_a_key_pressed_the_moment_that_a_run_appears_labels_it_in_place(api, visit):
    api.add_runs(*refusals(6))
    tab = visit("/review")
    # A message is the browser's very next task, and so the earliest that a real key could come.
    tab.evaluate("""() => {
      const { port1, port2 } = new MessageChannel();
      port2.onmessage = () =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "t", bubbles: true }));
      window.hurried = new MutationObserver(() => port1.postMessage(null));
      window.hurried.observe(document.querySelector("#desk"), { childList: true });
    }""")
    tab.keyboard.press("t")
    expect(tab.locator("#tally")).to_contain_text("6 labelled")
    assert tab.evaluate("'hurried' in window"), "the page was loaded afresh"
    assert api.verdicts() == {"true_refusal": 6}


def test_back_and_undo_show_the_right_run_and_a_misread_refusal_has_keys(api, visit):
    api.add_runs(*refusals(3))
    tab = visit("/review")
    first = shown_run(tab)
    tab.keyboard.press("y")
    tab.keyboard.press("i")
    tab.keyboard.press("t")
    press(tab, "y")
    assert (api.verdicts(), api.run(first)["outcome"]) == ({"correct_answer": 1}, "answered")

    second = shown_run(tab)
    tab.get_by_role("link", name="Open this run").click()
    tab.go_back()
    expect(tab.locator(".case")).to_have_attribute("data-run", second)
    tab.get_by_label("Note").fill("Come back to this")
    tab.keyboard.press("Enter")
    press(tab, "s")
    press(tab, "z")
    assert shown_run(tab) == second
    expect(tab.get_by_label("Note")).to_have_value("Come back to this")


def test_a_long_run_opens_at_its_likeliest_sentence_and_pages_by_key(api, visit):
    filler = ["Our shop has many shelves. " * 70] * 6
    context = [*filler, filler[0] + "Gold coins are accepted.", *filler]
    api.add_items(item("g", "Do you accept gold coins?"))
    api.add_runs(refusal("r", "Can I pay with gold coins?", context=context))
    tab = visit("/review")
    likely = tab.locator(".likely")
    expect(likely).to_have_text("Gold coins are accepted.")
    expect(likely).to_be_in_viewport()
    expect(tab.locator(".question")).to_be_in_viewport()
    for _ in range(4):
        tab.keyboard.press("PageDown")
    expect(likely).not_to_be_in_viewport()

    tab.keyboard.press("o")
    press(tab, "a")
    expect(tab.get_by_role("status")).to_contain_text("only this run")
    press(tab, "z")
    assert api.verdict("r") is None


def test_a_double_click_on_a_group_saves_once_and_leaves_the_others_as_typed(api, visit):
    api.add_runs(*(refusal(f"a{n}", "Where is my order?") for n in range(3)))
    api.add_runs(*(refusal(f"b{n}") for n in range(2)))
    tab = visit("/review/groups")
    second = tab.get_by_role("region", name="Group 2")
    second.get_by_label("Refuse it").check()
    tab.get_by_role("button", name="Right to refuse").first.dblclick()
    expect(tab.get_by_role("status")).to_contain_text("Labelled 3 runs")
    second.get_by_role("button", name="Make the item").click()
    expect(tab.get_by_role("status").last).to_contain_text("Linked 2 runs to a new item")
    tab.get_by_role("button", name="Undo the last 3").click()
    expect(tab.locator("h1")).to_contain_text("1 group")
    assert api.ids(verdict="true_refusal") == ["b0", "b1"]
