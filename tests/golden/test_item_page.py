import re

import pytest
import sqlalchemy as sa

from demur.storage.tables import golden_versions
from tests.support.api import item, ok, refusal
from tests.support.html import visible_text

PAGE = "/golden/main/items/g"
MARCH, APRIL = "20260301T000000.000000", "20260401T000000.000000"


@pytest.fixture
def months(api):
    """An item that says refuse, answer from March and refuse from April, and a refusal in each."""
    api.add_items(
        item("g", answerable=False),
        item("g", effective_from="2026-03-01"),
        item("g", answerable=False, effective_from="2026-04-01"),
    )
    api.add_runs(*(refusal(month, started_at=f"2026-0{month}-10") for month in "234"))
    return lambda: "".join((api.verdict(month) or "-")[0] for month in "234")


def form(api, **fields):
    stamp = re.search(r'name="stamp" value="(\w+)"', api.http.get(PAGE).text)
    usual = {"question": "Can I pay in gold?", "answerable": "true", "grading": "contains"}
    return usual | {"stamp": stamp[1] if stamp else "", "applies": "period"} | fields


def send(api, action, fields):
    return api.http.post(f"{PAGE}/{action}", data=fields, headers={"HX-Request": "true"})


def confirm(api, action, fields):
    """Returns what was said first. The confirmed form is sent twice, as by a double click."""
    before = api.verdicts()
    asked = send(api, action, fields).text
    assert api.verdicts() == before
    token = re.search(r'name="confirmed" value="(\w+)"', asked)[1]
    for _ in range(2):
        assert send(api, action, fields | {"confirmed": token}).status_code == 204
    return visible_text(asked)


@pytest.mark.parametrize(
    ("action", "fields", "said", "after"),
    [
        ("edit", {"period": "start"}, "1 verdict will", "fft"),
        ("edit", {"period": MARCH, "begins": "2026-03-20"}, "1 verdict will", "ttt"),
        ("edit", {"period": APRIL, "applies": "always"}, "all 3 periods with one. 2 verd", "fff"),
        (
            "edit",
            {"period": APRIL, "applies": "from_date", "effective_from": "2026-04-05"},
            "1 from “Right to refuse” to “Should have answered”",
            "tff",
        ),
        ("remove-period", {"period": APRIL}, "The period before it will cover", "tff"),
        ("remove-period", {"period": "start"}, "to “Not judged”", "-ft"),
        ("correct", {"period": MARCH, "answerable": "false"}, "1 verdict will", "ttt"),
        ("delete", {}, "3 verdicts will", "---"),
    ],
)
def test_an_edit_says_what_it_will_change_and_then_does(api, months, action, fields, said, after):
    assert said in confirm(api, action, form(api, **fields))
    assert months() == after


def test_a_deleted_item_comes_back_with_the_periods_that_it_had(api, months):
    confirm(api, "remove-period", form(api, period="start"))
    ok(api.delete("/golden-sets/main/items/g"))
    assert "2 verdicts will" in confirm(api, "restore", form(api))
    assert months() == "-ft"


def test_so_does_one_whose_deletion_recorded_only_its_last_period(api, store, months):
    ok(api.delete("/golden-sets/main/items/g"))
    earlier = golden_versions.c.deleted & golden_versions.c.effective_to.is_not(None)
    with store.write() as session:
        session.execute(sa.delete(golden_versions).where(earlier))
    confirm(api, "restore", form(api))
    assert months() == "tft"


def test_a_stale_form_or_a_date_past_the_next_period_changes_nothing(api, months):
    assert send(api, "edit", form(api, period=MARCH, begins="2026-04-01")).status_code == 422
    stale = form(api, period=MARCH, begins="2026-03-01")
    api.add_items(item("g", answers=["Yes"], effective_from="2026-03-01"))
    for action in ("edit", "remove-period", "delete"):
        assert "changed this item after" in send(api, action, stale).text
    assert len(ok(api.get("/golden-sets/main/history/g"))["items"]) == 4


def test_labelled_runs_and_wordings_are_counted_as_they_will_be_graded(api, months):
    api.add_runs(*(refusal(name, "Bullion?", started_at="2026-03-10") for name in "abc"))
    ok(api.http.put("/api/v1/runs/a/golden-item", json={"id": "g"}))
    api.label("b", "true_refusal")
    assert [api.verdict(name) for name in "abc"] == [None, "true_refusal", None]
    wording = re.search(r'name="wording" value="(\d+)"', api.http.get(PAGE).text)[1]
    said = confirm(api, "forget", {"wording": wording})
    assert "1 verdict will change. Labels or tests keep the verdicts of 1 other run" in said
    assert [api.verdict(name) for name in "abc"] == ["false_refusal", "true_refusal", None]


def test_a_flip_is_offered_for_the_contradicted_period_and_not_after_a_retrieval_miss(api, months):
    api.add_runs(refusal("miss", context="Opening hours", started_at="2026-03-10"))
    api.label("miss", "true_refusal")
    assert "1 of 1 reviewed run" in api.page("/golden")
    assert "Change to" not in api.page("/golden")
    api.label("miss", "true_refusal", reason_code="unanswerable_request")
    assert "Change to “should refuse”" in api.page("/golden")
    assert f'name="period" value="{MARCH}"' in api.http.get("/golden").text


def test_an_upload_warns_of_the_periods_and_verdicts_that_it_would_replace(api, months):
    file = {"file": ("main.csv", "id,question,answerable\ng,Can I pay in gold?,yes\n")}
    said = visible_text(api.http.post("/golden/preview", files=file).text)
    assert "dated periods of 1 item: g" in said
    assert "2 verdicts will change" in said


def test_an_upload_replaces_only_what_its_preview_described(api, months):
    file = {"file": ("main.csv", "id,question,answerable\ng,Can I pay in gold?,yes\n")}

    def upload(after):
        seen = {"replacing": re.search(r'name="replacing" value="(\w+)"', after.text)[1]}
        return api.http.post("/golden", files=file, data=seen)

    preview = api.http.post("/golden/preview", files=file)
    api.add_items(item("g", answers=["Yes"], effective_from="2026-03-01"))
    redrawn = upload(preview)
    assert ("Not imported yet" in redrawn.text, months()) == (True, "tft")
    upload(redrawn)
    assert months() == "fff"


def test_an_upload_with_no_known_header_points_to_the_choice_of_columns(api):
    file = {"file": ("main.csv", "Frage,Antwort\nWie lange?,30 Tage\n")}
    said = visible_text(api.http.post("/golden/preview", files=file).text)
    assert "among Frage, Antwort: choose its column under Question" in said
