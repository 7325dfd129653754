"""Input past a limit is refused by a real server that has little memory to spare."""

import json
import sys

import pytest

from benchmarks.limits import PAST, cap_memory
from demur.errors import InvalidInputError, TooLargeError
from demur.formats import limits
from demur.formats.cells import read_literal_list
from demur.formats.limits import SizeLimits, has_more_records
from demur.otlp.protobuf import nested_messages
from demur.otlp.wire import _messages
from tests.support import spans
from tests.support.api import ok, problems, refusal
from tests.support.files import runs_in
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough, thorough
from tests.support.server import serving

_USUAL = (
    "a gzip bomb",
    "a zip bomb",
    "an xlsx bomb",
    "a shared text in SQuAD",
    "a million levels",
    "millions of runs",
    "millions of values",
    "millions of items",
    "a million steps",
    "millions of spans in protobuf",
    "too many columns",
    "a long search",
    "26 years by the hour",
)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize("names", [_USUAL, thorough(list(PAST))], ids=["usual", "all"])
def test_input_past_a_limit_is_refused_with_the_limit_named(sqlite, names):
    with serving(sqlite) as server:
        api = server.api()
        api.add_runs(refusal("r"))
        cap_memory(server.process.pid)
        for name in names:
            make, words = PAST[name]
            call = make()
            reply = call.send(api.http)
            assert reply.status_code in (413, 422), name
            assert words in (visible_text(reply.text) if call.is_upload else reply.text), name
        api.add_runs(refusal("after"))
        assert (api.ids(), ok(api.get("/golden-sets"))["items"]) == (["after", "r"], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("chunk", [1, 2, 3, 1000])
def test_marks_inside_strings_are_not_values(monkeypatch, encoding, chunk):
    monkeypatch.setattr(limits, "_CHUNK", chunk)
    body = json.dumps([',[{"' * 5, "\\", '\\",,,', "∬,", {}], ensure_ascii=False).encode(encoding)
    bounds = SizeLimits(1)
    bounds.values = 6
    bounds.check_json(body)
    bounds.values = 5
    with pytest.raises(TooLargeError, match="more than 5 values"):
        bounds.check_json(body)


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ('[{"a": [1, 2, 3, 4]}, {}, {}]', 3),
        (json.dumps([{"a": [1, 2, 3, 4]}] * 3, indent=1), 3),
        (json.dumps({"a": [1, 2, 3, 4]}, indent=1), 1),
        ('{"a": 1}\r\n\r\n{}\r\nnot JSON\r\n', 3),
    ],
)
def test_records_are_counted_as_they_would_be_read(monkeypatch, text, records):
    monkeypatch.setattr(limits, "SMALL_BYTES", 0)
    assert has_more_records(text.encode(), records - 1, 64)
    assert not has_more_records(text.encode(), records, 64)


def test_a_long_document_that_is_cut_short_is_called_invalid_and_not_too_large(monkeypatch):
    monkeypatch.setattr(limits, "SMALL_BYTES", 0)
    with pytest.raises(InvalidInputError, match="not valid JSON"):
        has_more_records(json.dumps([{"a": [1, 2, 3, 4]}], indent=1)[:-5].encode(), 2, 64)


def test_protobuf_messages_are_counted_without_parsing():
    sent = spans.rag_trace()
    body, request = spans.as_protobuf(sent), _messages().ExportTraceServiceRequest.DESCRIPTOR
    found = list(nested_messages(body, request))
    assert found.count("Span") == len(sent)
    assert found.count("KeyValue") == sum(len(each.attributes) for each in sent)
    assert list(nested_messages(body + b"\xff" * 11, request)) == found


def test_only_an_upload_has_a_limit_on_its_rows(monkeypatch):
    monkeypatch.setattr(limits, "_USUAL_BYTES", 0)
    table = "question,answer\n" + "Why?,Because.\n" * 3
    assert len(runs_in(table, max_unpacked_bytes=256, is_trusted=True)) == 3
    with pytest.raises(TooLargeError, match="more than 2 rows"):
        runs_in(table, max_unpacked_bytes=256)


def test_a_cell_of_very_many_tokens_is_text_but_a_long_string_is_one_token():
    assert read_literal_list("['a', " + "0, " * 50_000 + "]") is None
    assert read_literal_list(str(["it's, " * 100_000])) == ["it's, " * 100_000]


@sqlite_unless_thorough
def test_a_reply_lists_only_so_many_problems(api, monkeypatch):
    monkeypatch.setattr("demur.api.errors._MOST_PROBLEMS", 2)
    assert problems(api.post("/runs", [0] * 5))[1:] == [
        "index 1: must be a JSON object",
        "and 3 more",
    ]
