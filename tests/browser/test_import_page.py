from playwright.sync_api import expect

from tests.support.api import refusal


def test_a_file_is_mapped_and_its_good_rows_are_imported_only_on_a_click(api, visit):
    api.add_runs(refusal("earlier"))
    tab = visit("/import")
    table = b"Ask,Status\nCan I pay in gold?,refused\nWhy?,maybe\n"
    tab.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": table})
    tab.locator("[name=map-input]").select_option("=Ask")
    expect(tab.locator("#preview .alert")).to_contain_text("line 3, Status")
    tab.locator("[name=agent]").press("Enter")
    tab.get_by_role("button", name="Import only the other 1 run").click()
    expect(tab.locator("#preview h2")).to_have_text("1 run stored")
    assert len(api.ids()) == 2
    tab.get_by_text("Undo this import").click()
    tab.get_by_role("button", name="Delete the runs").click()
    expect(tab.locator("#past")).to_have_text("1 run deleted.")
    assert api.ids() == ["earlier"]
    expect(tab.locator("#preview h2")).to_have_text("Read as CSV")
