import gzip
import json
import zlib

import pytest
import sqlalchemy as sa
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from demur.storage.tables import runs, spans
from tests.support.api import item, ok, refusal
from tests.support.kept import tables_holding
from tests.support.recount import assert_consistent
from tests.support.spans import TRACE, as_json, as_protobuf, llm, rag_trace, send, span

PROTOBUF = "application/x-protobuf"
OTHER = "f" * 32


def post(api, body, media_type=PROTOBUF, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return api.http.post("/v1/traces", content=body, headers={"content-type": media_type, **named})


def stored(store, column=spans.c.span_id):
    with store.read() as session:
        return list(session.scalars(sa.select(column)))


def test_the_run_is_the_same_however_its_spans_are_batched(api, store):
    api.add_items(item("g-1", answerable=False))
    send(api, *rag_trace())
    whole = api.run(TRACE) | {"received_at": None}
    assert whole["verdict"] == "true_refusal"
    for order in ([3, 2, 1, 0], [1, 0, 3, 2]):
        ok(api.delete(f"/runs/{TRACE}"))
        assert stored(store) == []
        for position in order:
            send(api, rag_trace()[position])
        assert api.run(TRACE) | {"received_at": None} == whole
        assert (api.ids(q="find", tag="shop"), api.ids(q="draft")) == ([TRACE], [])
        assert_consistent(store)


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_trace_sent_as_protobuf_and_again_as_json_is_one_run(api, store, coding, pack):
    reply = post(api, pack(as_protobuf(rag_trace())), content_encoding=coding)
    assert (reply.status_code, reply.headers["content-type"], reply.content) == (200, PROTOBUF, b"")
    assert ok(api.http.post("/v1/traces", json=as_json(rag_trace(), str.upper))) == {}
    assert (api.ids(), len(stored(store)), stored(store, runs.c.revision)) == ([TRACE], 4, [1])


def test_a_labelled_run_keeps_its_text_and_its_label(api, store):
    send(api, llm(4))
    api.label(TRACE, "false_refusal")
    before = api.run(TRACE)
    send(api, rag_trace()[0])
    assert (api.run(TRACE), len(stored(store))) == (before, 2)


def test_a_run_that_was_posted_is_never_altered_by_spans(api, store):
    api.add_runs(refusal(TRACE, "Posted"))
    partial = send(api, llm(2), llm(2, trace=OTHER))["partialSuccess"]
    assert partial["rejectedSpans"] == "1"
    assert "already the id of a run that was posted" in partial["errorMessage"]
    assert (api.run(TRACE)["input"], stored(store, spans.c.trace_id)) == ("Posted", [OTHER])


def test_a_bad_stated_value_costs_only_its_own_span(api):
    reply = post(api, as_protobuf([llm(2), span(1, "AGENT", {"demur.outcome": "shrugged"})]))
    partial = ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (partial.rejected_spans, api.ids()) == (1, [TRACE])
    assert "outcome: Input should be" in partial.error_message


def test_failures_are_a_status_in_the_encoding_of_the_request(api):
    garbled = post(api, b"\xff\xff")
    assert (garbled.status_code, garbled.headers["content-type"]) == (400, PROTOBUF)
    assert "not an OTLP trace request" in Status.FromString(garbled.content).message
    wrong = post(api, json.dumps({"resourceSpans": 1}), "application/json; charset=utf-8")
    assert (wrong.status_code, wrong.json()) == (
        400,
        {"message": "resourceSpans: must be an array"},
    )
    assert post(api, b"x", content_encoding="deflate").status_code == 400
    assert post(api, b"{}", "text/plain").status_code == 415
    assert post(api, b"").status_code == 200


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_the_limit_holds_after_decompression(api, monkeypatch, coding, pack):
    monkeypatch.setattr(api.http.app.state.settings, "max_body_bytes", 1000)
    reply = post(api, pack(b"\0" * 5000), content_encoding=coding)
    assert reply.status_code == 413
    assert "1,000 bytes" in Status.FromString(reply.content).message


def test_what_a_database_cannot_store_is_replaced(api):
    send(api, llm(2, "a\0b\ud800", attributes={"user.id": "\0", "metadata": '{"x": NaN}'}))
    run = api.run(TRACE)
    assert (run["input"], run["metadata"]) == ("a\ufffdb\ufffd", {"x": None})


def test_projects_keep_their_traces_apart(api):
    send(api, llm(2, reply="Ours."))
    send(api, llm(3, reply="Theirs."), project="other")
    assert [api.run(TRACE, project=p)["output"] for p in ("default", "other")] == [
        "Ours.",
        "Theirs.",
    ]


def test_spans_are_redacted_and_can_still_be_erased_by_the_id_that_was_sent(api, store):
    with store.project().write() as tx:
        tx.project.redact = ["email"]
    send(api, llm(2, "I am a@example.com", attributes={"user.id": "a@example.com"}))
    send(api, span(1, None, {"user.id": "a@example.com"}, trace=OTHER))
    assert api.run(TRACE)["input"] == "I am [email]"
    assert "span_batch" in tables_holding(store, "i am [email]")
    assert tables_holding(store, "example.com") == set()
    assert ok(api.post("/erasures", {"user_id": "a@example.com"}))["runs"] == 1
    assert (api.ids(), stored(store)) == ([], [])
    assert tables_holding(store, "i am [email]") == set()


@pytest.mark.parametrize("whose", [{"user_id": "u-1"}, {"conversation_id": "c-1"}])
def test_erasure_reaches_traces_with_no_run_and_runs_that_never_learnt_the_id(api, store, whose):
    kept, personal = "e" * 32, {"user.id": "u-1", "session.id": "c-1"}
    send(api, llm(4), span(1, None, personal, trace=OTHER), span(2, "TOOL", trace=OTHER))
    api.label(TRACE, "unsure")
    send(api, span(1, None, personal), llm(2, trace=kept))
    send(api, span(1, None, {"session.id": "c-1"}, trace="d" * 32))
    assert ok(api.post("/erasures", whose))["runs"] == 1
    assert (api.ids(), stored(store, spans.c.trace_id)) == ([kept], [kept])
    assert_consistent(store)
