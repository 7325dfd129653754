from playwright.sync_api import expect

from tests.support.api import item, ok, refusal


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def test_a_period_is_moved_beside_a_colleague_then_deleted_and_brought_back(api, visit):
    api.add_items(item("g", answerable=False), item("g", effective_from="2026-03-01"))
    api.add_runs(refusal("feb", started_at="2026-02-10"), refusal("mar", started_at="2026-03-10"))
    tab, colleague = visit("/golden/main/items/g"), visit("/golden/main/items/g")
    tab.get_by_label("This period begins on").fill("2026-04-01")
    press(tab, "Save")
    expect(tab.get_by_text("1 verdict will change")).to_be_visible()
    assert api.verdict("mar") == "false_refusal"
    press(tab, "Save anyway")
    expect(tab.get_by_label("Periods")).to_contain_text("Until 1 Apr 2026")
    assert api.verdict("mar") == "true_refusal"
    expect(tab.locator("#saved")).to_be_visible()
    assert "saved" not in tab.evaluate("location.search")
    tab.locator("[name=tags]").fill("unsent")
    expect(tab.locator("#saved")).to_be_hidden()

    colleague.locator("[name=answers]").fill("Yes")
    press(colleague, "Save")
    expect(colleague.get_by_text("changed this item after")).to_be_visible()
    expect(colleague.locator("[name=answers]")).to_have_value("Yes")
    colleague.faults.clear()

    press(tab, "Delete")
    press(tab, "Cancel")
    expect(tab.get_by_text("2 verdicts will change")).to_be_hidden()
    for button in ("Delete", "Delete the item", "Bring it back", "Bring back 2 periods"):
        press(tab, button)
    expect(tab.get_by_role("status")).to_have_text("The item is back.")
    assert api.verdicts() == {"true_refusal": 2}


def test_a_list_of_questions_is_asked_about_and_imported_at_the_first_click(api, visit):
    tab = visit("/golden")
    file = {"name": "faq.csv", "mimeType": "text/csv", "buffer": b"prompt\nOne?\nTwo?\n"}
    tab.get_by_label("File").set_input_files(file)
    tab.get_by_label("Refuse them").check()
    importing = tab.get_by_role("button", name="Import 2 items")
    importing.wait_for()
    tab.get_by_label("Name of the set").press_sequentially("mine")
    importing.hover()
    tab.mouse.down()
    expect(importing).to_contain_text("into mine")
    tab.mouse.up()
    expect(tab.get_by_role("status")).to_contain_text("2 added")
    assert ok(api.get("/golden-sets"))["items"] == [{"name": "mine", "items": 2, "answerable": 0}]

    tab = visit("/golden?name=mine")
    tab.get_by_label("File").set_input_files(file)
    tab.get_by_label("Answer them").check()
    expect(tab.locator("#preview")).to_contain_text("2 changed")
    api.add_items(item(None, "One?", answerable=False, tags=["theirs"]), to="mine")
    press(tab, "Import 2 items into mine")
    expect(tab.get_by_role("status")).to_contain_text("Not imported yet")
    press(tab, "Import 2 items into mine")
    expect(tab.get_by_role("status")).to_contain_text("2 updated")


def test_labels_become_a_set_that_grades_the_next_repeat(api, visit):
    api.add_runs(refusal("a/b:c"), refusal("bare", "Gift wrap?"))
    api.label("a/b:c", "false_refusal")
    api.label("bare", "true_refusal")
    tab = visit("/golden")
    tab.get_by_role("link", name="Make items from labels").click()
    press(tab, "Refuse all")
    press(tab, "Add the chosen items")
    expect(tab.get_by_role("status")).to_contain_text("2 items made")
    api.add_runs(refusal("x"), refusal("y", "gift wrap"))
    assert (api.verdict("x"), api.verdict("y")) == ("false_refusal", "true_refusal")
