from tests.support.api import item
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
