import gzip

import pytest

from demur.golden.edits import import_items
from demur.rules.golden_item import Item
from demur.storage.store import ProjectStore
from tests.support.api import item, ok, problems, refusal, segment


def listed(api, **params):
    return ok(api.get("/golden-sets/main/items", **params))


def history(api, item_id):
    return ok(api.get(f"/golden-sets/main/history/{item_id}"))["items"]


@pytest.fixture
def months(api):
    """Posts a refusal in each of three months, and gives their verdicts on request."""
    api.add_runs(*(refusal(month, started_at=f"2026-0{month}-10") for month in "234"))
    return lambda: [(api.verdict(month) or "-")[0] for month in "234"]


def test_an_undated_edit_corrects_the_past(api, months):
    api.add_items(item("g", answerable=False))
    assert months() == ["t", "t", "t"]
    assert api.add_items(item("g"))["updated"] == 1
    assert months() == ["f", "f", "f"]
    assert [(v["answerable"], v["active"]) for v in history(api, "g")] == [
        (True, True),
        (False, False),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_dated_edits_leave_earlier_runs_alone_in_either_order(api, months, order):
    api.add_items(item("g", answerable=False))
    edits = [
        item("g", effective_from="2026-03-01"),
        item("g", answerable=False, effective_from="2026-04-01"),
    ]
    for edit in edits[::order]:
        api.add_items(edit)
    assert months() == ["t", "f", "t"]
    assert [each["effective_from"] for each in listed(api)["items"]] == ["2026-04-01T00:00:00Z"]


def test_an_item_that_begins_with_a_date_grades_nothing_before_it(api, months):
    api.add_items(item("g", effective_from="2026-03-10"))
    assert months() == ["-", "f", "f"]


def test_rewording_an_item_lets_go_of_the_runs_that_it_matched(api, months):
    api.add_items(item("g"))
    api.add_items(item("g", "Something else?"))
    assert months() == ["-", "-", "-"]


def test_deleting_an_item_regrades_and_keeps_its_history(api, months):
    api.add_items(item("a/b"))
    ok(api.delete(f"/golden-sets/main/items/{segment('a/b')}"))
    assert (months(), listed(api)["total"]) == (["-", "-", "-"], 0)
    assert [version["deleted"] for version in history(api, "a/b")] == [True, False]
    assert api.add_items(item("a/b"))["created"] == 1
    assert months() == ["f", "f", "f"]


def test_deleting_a_set_regrades(api, months):
    api.add_items(item("g"))
    ok(api.delete("/golden-sets/main"))
    assert (months(), ok(api.get("/golden-sets"))["items"]) == (["-", "-", "-"], [])


def test_the_same_file_twice_doubles_nothing(api):
    content = gzip.compress(b"prompt;should_refuse\nA?;yes\nB?;no\n")
    first, second = (ok(api.post("/golden-sets/main/items", content=content)) for _ in range(2))
    assert (first["created"], second["unchanged"], listed(api)["total"]) == (2, 2, 2)
    assert len(history(api, first["ids"][0])) == 1


def test_a_row_with_no_id_updates_the_item_with_its_question_and_context(api):
    api.add_items(item("g", context="Ours"))
    summary = api.add_items(
        item(None, "CAN I pay in gold", answerable=False, context="Ours"),
        item(None, context="Other"),
    )
    assert (summary["updated"], summary["created"], summary["ids"][0]) == (1, 1, "g")


def test_a_bad_row_imports_nothing(api):
    reply = api.post("/golden-sets/main/items", content="question,answerable\nA,yes\nB,eh\n")
    assert problems(reply)[0].startswith("line 3, answerable")
    assert api.get("/golden-sets/main/items").status_code == 404


def test_a_list_of_questions_loads_once_it_is_said_what_they_are(api):
    ok(api.post("/golden-sets/main/items?answerable=no", content="prompt\nA?\nB?\n"))
    assert listed(api, answerable=False)["total"] == 2


def test_items_are_paged_and_searched(api):
    api.add_items(item("a", "100% WOOL?"), item("b", "1000 wool?"), item("c", answerable=False))
    first = listed(api, limit=2)
    rest = listed(api, limit=2, cursor=first["next"])
    assert [each["id"] for each in first["items"] + rest["items"]] == ["a", "b", "c"]
    assert (first["total"], rest["next"]) == (3, None)
    assert [each["id"] for each in listed(api, q="wool 100%")["items"]] == ["a"]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_carries_dated_edits_and_changes_nothing_when_imported(api, format):
    api.add_items(item("g", '=退款\n"é"', answerable=False), item("g", effective_from="2026-03-01"))
    exported = api.get("/golden-sets/main/export", format=format).content
    assert ok(api.post("/golden-sets/main/items", content=exported))["unchanged"] == 1
    ok(api.post("/golden-sets/copy/items", content=exported))
    assert api.get("/golden-sets/copy/export", format=format).content == exported


def test_a_sets_name_stays_text_in_the_download_header(api):
    name = segment('退款"; x=y')
    api.add_items(item("g"), to=name)
    assert api.get(f"/golden-sets/{name}/export").headers["content-disposition"] == (
        f"attachment; filename=\"_x_y.jsonl\"; filename*=UTF-8''{name}.jsonl"
    )


def test_a_large_import_is_planned_again_if_the_set_changes_first(api, store, monkeypatch):
    api.add_items(item("g"))
    write = ProjectStore.write

    def after_another_edit(project, **options):
        monkeypatch.setattr(ProjectStore, "write", write)
        api.add_items(item("g", answerable=False))
        return write(project, **options)

    monkeypatch.setattr(ProjectStore, "write", after_another_edit)
    many = [Item(**item(name, f"Is it {name}?")) for name in map(str, range(500))]
    summary = import_items(store.project(), "main", [Item(**item("g")), *many], "ada")
    assert summary.updated == 1
    assert ok(api.get("/golden-sets/main/items/g"))["answerable"] is True
