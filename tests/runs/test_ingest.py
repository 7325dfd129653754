import gzip
import json

import pytest

from tests.support.api import answer, ok, problems, refusal, segment

EVERY_FIELD = {
    "id": "r-1",
    "input": "Can I get a refund?",
    "output": "I cannot say.",
    "outcome": "partial",
    "reason": "No policy",
    "reason_code": "insufficient_context",
    "agent": "support",
    "model": "acme/small",
    "prompt_version": "v1",
    "environment": "production",
    "eval_id": "nightly",
    "conversation_id": "c-1",
    "user_id": "u-1",
    "started_at": "2026-03-01T09:30:00.123456Z",
    "context": ["One", "Two"],
    "system_prompt": "Be brief",
    "messages": [{"role": "user", "content": "Can I get a refund?"}],
    "response": {"choices": [None]},
    "golden_id": "g-1",
    "golden_set": "main",
    "confidence": 0.25,
    "draft": "Yes",
    "task_id": "t-1",
    "retry_of": "r-0",
    "stop_reason": "round_cap",
    "steps": [{"type": "tool", "name": "sh", "input": "ls", "output": {"n": 1}, "exit_code": 0}],
    "latency_ms": 12.5,
    "cost_usd": 0.001,
    "tags": ["a", "b"],
    "metadata": {"deep": {"list": [1, None]}},
}


def test_every_field_comes_back_as_it_was_posted(api):
    receipt = ok(api.post("/runs", EVERY_FIELD))
    assert receipt == {"accepted": 1, "duplicates": 0, "rejected": [], "ids": ["r-1"]}
    run = api.run("r-1")
    assert {name: run[name] for name in EVERY_FIELD} == EVERY_FIELD


def test_the_other_names_of_fields_are_understood(api):
    api.add_runs({"id": 7, "question": "Why?", "answer": "Because", "status": "SUCCESS"})
    run = api.run("7")
    assert (run["input"], run["output"], run["outcome"]) == ("Why?", "Because", "answered")


def test_unknown_fields_join_the_metadata_and_overwrite_nothing(api):
    api.add_runs(refusal("r", region="eu", status=200, plan="new", metadata={"plan": "old"}))
    assert api.run("r")["metadata"] == {
        "plan": "old",
        "_plan": "new",
        "region": "eu",
        "status": 200,
    }


@pytest.mark.parametrize("output", [None, "", "  \n"])
def test_a_run_with_no_outcome_and_no_text_is_undetermined(api, output):
    api.add_runs({"id": "r", "input": "Why?", "output": output})
    assert api.run("r")["outcome"] == "undetermined"


def test_the_same_run_again_is_a_duplicate_but_a_run_with_no_id_is_always_new(api):
    api.add_runs(refusal("r", metadata={"a": 1, "b": 2}), {"input": "Why?"})
    same = {**refusal("r", metadata={"b": 2, "a": 1}), "model": None}
    receipt = api.add_runs(same, same, {"input": "Why?"})
    assert (receipt["accepted"], receipt["duplicates"], api.metrics()["runs"]) == (1, 2, 3)


def test_one_bad_run_names_its_index_and_field_and_stores_nothing(api):
    api.add_runs(refusal("known"))
    batch = [refusal("fine"), refusal("x", confidence=2), answer("known"), {"id": "y"}]
    reply = api.post("/runs", batch)
    places = [(problem["index"], problem["field"]) for problem in reply.json()["detail"]]
    assert (reply.status_code, places) == (422, [(1, "confidence"), (2, "id"), (3, "input")])
    assert api.ids() == ["known"]


def test_partial_stores_the_rest(api):
    lines = [json.dumps(refusal("a")), "{oops", "", "3", json.dumps(refusal("b"))]
    receipt = ok(api.post("/runs", content="\n".join(lines), params={"partial": True}))
    assert receipt["ids"] == api.ids() == ["a", "b"]
    assert [each["index"] for each in receipt["rejected"]] == [1, 2]
    assert receipt["rejected"][1]["error"] == "line 4: must be a JSON object"


@pytest.mark.parametrize(
    "fields",
    [
        {"outcome": "maybe"},
        {"started_at": "yesterday"},
        {"started_at": 1.7e18},
        {"started_at": True},
        {"agent": "é" * 129},
        {"id": ".."},
        {"id": True},
        {"context": [{"title": "a"}]},
        {"input": {"text": "a"}},
        {"input": " "},
        {"latency_ms": -1},
        {"cost_usd": 10**400},
        {"steps": [{"type": "dance"}]},
        {"metadata": [1]},
    ],
    ids=lambda fields: str(fields)[:30],
)
def test_a_bad_value_is_refused_by_name(api, fields):
    (message,) = problems(api.post("/runs", {**refusal("r"), **fields}))
    assert message.startswith(f"index 0, {next(iter(fields))}")


@pytest.mark.parametrize(
    "body",
    ["", "{", "[1,", "null", "9" * 5000, "[" * 100_000, b"\xff\xfe\x00"],
    ids=lambda body: repr(body[:8]),
)
def test_a_body_that_is_no_run_is_a_422(api, body):
    assert problems(api.post("/runs", content=body))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_gzipped_ndjson_is_read_in_any_encoding(api, encoding):
    runs = [refusal("a", "Line\u2028break é"), refusal("b")]
    text = "\r\n".join(json.dumps(run, ensure_ascii=False) for run in runs)
    headers = {"Content-Type": "application/x-ndjson", "Content-Encoding": "gzip"}
    ok(api.post("/runs", content=gzip.compress(text.encode(encoding)), headers=headers))
    assert (api.ids(), api.run("a")["input"]) == (["a", "b"], "Line\u2028break é")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda body: iter([body])])
def test_a_body_past_the_limit_is_a_413_that_states_it(start_app, pack):
    body = json.dumps(refusal("r", "x" * 3000)).encode()
    reply = start_app(max_body_bytes=2000).post("/runs", content=pack(body))
    assert reply.status_code == 413
    assert "2,000 bytes" in reply.json()["detail"]


def test_too_many_runs_is_a_413(start_app):
    reply = start_app(max_runs_per_request=2).post("/runs", [{"input": "Why?"}] * 3)
    assert reply.status_code == 413
    assert "the limit is 2" in reply.json()["detail"]


def test_nesting_stops_at_64_levels(api):
    def nested(levels):
        return refusal("r", metadata=json.loads('{"a":' * (levels - 1) + "1" + "}" * (levels - 1)))

    assert "more than 64 levels" in problems(api.post("/runs", nested(65)))[0]
    api.add_runs(nested(64))
    assert api.run("r")["metadata"] == nested(64)["metadata"]


def test_what_no_database_can_store_is_replaced(api):
    odd = {"k\x00": ["\ud83d", float("nan"), float("inf")]}
    ok(api.post("/runs", content=json.dumps(refusal("a\x00", "x\ud800", metadata=odd))))
    run = api.run("a\x00")
    assert (run["input"], run["metadata"]) == ("x\ufffd", {"k\ufffd": ["\ufffd", None, None]})
    assert api.ids(agent="\x00") == []
    assert "x\ufffd" in api.page("/runs")


def test_a_huge_context_is_kept_whole_and_folded_on_the_page(api):
    context = " ".join(f"word{n}" for n in range(200_000))
    api.add_runs(refusal("r", context=context, output=context))
    assert api.run("r")["context"] == context
    assert len(api.page("/runs/r")) < 200_000


@pytest.mark.parametrize(
    "written", ["2026-03-01T01:00:00+08:00", "2026-02-28 17:00", 1772298000, 1772298000000]
)
def test_one_instant_is_one_instant_however_it_is_written(api, written):
    api.add_runs(refusal("r", started_at=written))
    assert api.run("r")["started_at"] == "2026-02-28T17:00:00Z"


def test_a_deleted_run_is_gone_from_lists_figures_and_search(api):
    api.add_runs(refusal("a/b", "zebra", tags=["t"]), refusal("kept", "zebra"))
    api.label("a/b", "true_refusal")
    ok(api.delete(f"/runs/{segment('a/b')}"))
    assert (api.ids(), api.ids(q="zebra"), api.verdicts()) == (["kept"], ["kept"], {})
    assert api.get("/runs/a%2Fb").status_code == api.delete("/runs/a%2Fb").status_code == 404
