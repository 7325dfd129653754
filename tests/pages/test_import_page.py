import re

from tests.support.api import item, refusal
from tests.support.files import workbook

TABLE = b"Ask,Status\nCan I pay in gold?,refused\n<script>x</script>,success\n"
MAPPED = {"map-input": "=Ask"}


def send(api, path, content, fields=None):
    headers = {"HX-Request-Type": "partial", "Origin": "http://localhost"}
    return api.http.post(path, files={"file": ("f", content)}, data=fields, headers=headers)


def test_the_preview_offers_the_columns_and_stores_nothing(api):
    assert 'type="file"' in api.page("/import")
    unmapped = send(api, "/import/preview", TABLE).text
    assert 'value="=Ask"' in unmapped
    assert "no column holds it" in unmapped
    mapped = send(api, "/import/preview", TABLE, MAPPED).text
    assert "Import 2 runs" in mapped
    assert "&lt;script&gt;x" in mapped
    assert api.ids() == []


def test_an_upload_ends_with_a_summary(api):
    api.add_items(item("g"))
    done = send(api, "/import", TABLE, MAPPED | {"agent": "shop"}).text
    assert "2 runs stored" in done
    assert "1 matched" in done
    assert api.verdicts(agent="shop") == {"false_refusal": 1}


def test_an_upload_with_a_bad_row_is_stored_only_when_the_rest_is_asked_for(api):
    refused = send(api, "/import", TABLE + b"Why?,maybe\n", MAPPED)
    assert (refused.status_code, api.ids()) == (422, [])
    done = send(api, "/import", TABLE + b"Why?,maybe\n", MAPPED | {"partial": "true"})
    assert "line 4, Status" in done.text
    assert len(api.ids()) == 2


def test_a_golden_workbook_has_a_preview(api):
    book = workbook(Set=[["question", "answerable"], ["Why?", True]])
    assert "Read as xlsx" in send(api, "/golden/preview", book).text


def test_the_page_speaks_of_its_own_choices(api):
    assert "choose its column under Input" in send(api, "/import/preview", TABLE).text
    odd = send(api, "/import/preview", b"input,outcome,date\na,maybe,03/04/2026\n").text
    assert "choose “No column” under Outcome" in odd
    assert "--date-order" not in odd
    assert "choose its column under Output" in send(api, "/import/preview", b"input\na\n").text


def test_the_mapping_is_remembered_for_the_same_headers_until_it_is_changed(api):
    send(api, "/import", TABLE, MAPPED)
    later = b"status,ASK\nrefused,Why?\n"
    preview = send(api, "/import/preview", later).text
    assert 'value="=ASK" selected' in preview
    assert "Import 1 run" in preview
    assert "no column holds it" in send(api, "/import/preview", later, {"map-input": ""}).text


def test_undo_deletes_only_its_own_runs_and_labelled_ones_only_if_asked(api):
    api.add_runs(refusal("posted"))
    for _ in range(2):
        send(api, "/import", b"id,input,outcome\na,A?,refused\nb,B?,refused\n")
    api.label("a", "true_refusal")
    [url] = set(re.findall(r"/import/\d+/undo", api.page("/import")))
    assert "1 run deleted. 1 labelled run kept." in send(api, url, b"").text
    assert "0 runs deleted." in send(api, url, b"").text
    assert sorted(api.ids()) == ["a", "posted"]
    send(api, url, b"", {"labelled": "1"})
    assert api.ids() == ["posted"]
    assert send(api, url, b"").status_code == 404


def test_a_newer_export_that_adds_only_a_label_can_be_imported(api):
    api.add_runs(refusal("r"))
    older = api.get("/export/runs").content
    api.label("r", "true_refusal")
    newer = api.get("/export/runs").content
    api.http.delete("/api/v1/runs/r")
    send(api, "/import", older)
    assert "Import 1 record, such as labels" in send(api, "/import/preview", newer).text
    assert api.verdict("r") is None
    send(api, "/import", newer)
    assert api.verdict("r") == "true_refusal"
    assert "<button" not in send(api, "/import/preview", newer).text
