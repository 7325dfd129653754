import json
import random
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import pytest

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.json_records import Record
from demur.otlp.redaction import redact_span
from demur.otlp.trace_to_run import NOT_RECORDED, assemble
from demur.otlp.wire import Encoding, read_request
from demur.rules.instants import now
from demur.rules.redaction import Redactor, Sensitive
from demur.runs.preparation import Preparer
from demur.storage.tables import Project
from tests.support.spans import TRACE, as_json, as_protobuf, llm, rag_trace, span


def read_json(request, most_spans=100):
    return read_request(json.dumps(request).encode(), Encoding.JSON, 64, most_spans)


def said(role, *parts):
    listed = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return {"role": role, "parts": listed}


def genai_trace(write=json.dumps):
    asked = [said("user", "Hi"), said("assistant", "Hello"), said("user", "Where is order 7?")]
    call = {"type": "tool_call", "id": "c1", "name": "track", "arguments": {"order": 7}}
    result = {"type": "tool_call_response", "id": "c1", "response": "lost"}
    thought = {"type": "reasoning", "content": "It is lost."}
    first = {
        "gen_ai.input.messages": write(asked),
        "gen_ai.output.messages": write([said("assistant", call)]),
        "gen_ai.usage.input_tokens": 10,
    }
    second = {
        "gen_ai.system_instructions": write([{"type": "text", "content": "Be brief."}]),
        "gen_ai.input.messages": write([*asked, said("assistant", call), said("tool", result)]),
        "gen_ai.output.messages": write([said("assistant", thought, "I cannot say.")]),
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.request.model": "small",
        "gen_ai.response.model": "small-2",
        "gen_ai.usage.input_tokens": 15,
    }
    agent = {"gen_ai.agent.name": "support", "gen_ai.conversation.id": "c-1"}
    return [
        span(1, "invoke_agent", agent, resource={"deployment.environment.name": "prod"}),
        span(2, "chat", first),
        span(4, "chat", second),
    ]


def test_protobuf_and_json_give_the_same_spans():
    odd = {"flag": True, "share": 0.5, "big": 2**62, "nested": {"list": [1, "a"]}, "none": None}
    events = [{"name": "exception", "attributes": {"exception.type": "Timeout"}}]
    spans = [*genai_trace(list), span(9, None, odd, failed=True, events=events, name="退款")]
    assert read_request(as_protobuf(spans), Encoding.PROTOBUF, 64, 100).spans == spans
    assert read_json(as_json(spans, str.upper)).spans == spans


def test_a_span_with_a_bad_id_is_rejected_alone():
    batch = read_json(as_json([llm(2, trace="W47/95gDgQPSabYzgT/GDA=="), llm(3)]))
    assert batch.spans == [llm(3)]
    assert batch.rejected == ["span 0, traceId: must be 32 hex digits, not all zero"]


def test_the_number_of_spans_is_limited():
    with pytest.raises(TooLargeError, match="more than 3 spans"):
        read_json(as_json(rag_trace()), most_spans=3)


def test_an_openinference_trace_is_one_run_in_any_order():
    for spans in permutations(rag_trace()):
        assert assemble(spans) == {
            "id": TRACE,
            "input": "Can I pay in gold?",
            "output": "I cannot find that.",
            "outcome": "refused",
            "agent": "support",
            "model": "small",
            "user_id": "u-1",
            "conversation_id": "c-1",
            "started_at": "2026-03-01T12:00:01+00:00",
            "latency_ms": 60_000,
            "context": ["We take cards."],
            "steps": [{"type": "tool", "name": "rates", "input": {"metal": "gold"}}],
            "tags": ["shop"],
            "metadata": {},
        }


@pytest.mark.parametrize("write", [json.dumps, list], ids=["as text", "structured"])
def test_a_genai_trace_gives_its_dialogue_and_its_tool_calls(write):
    run = assemble(genai_trace(write))
    assert (run["input"], run["output"]) == ("Where is order 7?", "I cannot say.")
    assert [turn["content"] for turn in run["messages"]] == ["Hi", "Hello", "Where is order 7?"]
    assert (run["system_prompt"], run["stop_reason"]) == ("Be brief.", "stop")
    assert (run["agent"], run["model"], run["environment"]) == ("support", "small-2", "prod")
    assert run["steps"] == [
        {"type": "tool", "name": "track", "input": {"order": 7}, "output": "lost"}
    ]
    assert run["metadata"] == {"input_tokens": 25}
    assert "outcome" not in run


@pytest.mark.parametrize("tie", [{"gen_ai.tool.call.id": "c1"}, {}], ids=["by id", "by name"])
def test_a_tool_call_with_a_span_of_its_own_is_one_step(tie):
    tool = {"gen_ai.tool.name": "track", "gen_ai.tool.call.result": "gone", "process.exit.code": 1}
    assert assemble([*genai_trace(), span(3, "execute_tool", tool | tie)])["steps"] == [
        {"type": "tool", "name": "track", "output": "gone", "exit_code": 1}
    ]


def test_the_older_genai_attributes_and_events_are_read():
    flat = {
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Why?",
        "gen_ai.completion.0.content": "Because.",
        "gen_ai.completion.0.finish_reason": "length",
    }
    events = [
        {"name": "gen_ai.content.prompt", "attributes": {"gen_ai.prompt": "Why?"}},
        {"name": "gen_ai.content.completion", "attributes": {"gen_ai.completion": "Because."}},
    ]
    runs = [assemble([span(1, None, flat)]), assemble([span(1, None, events=events)])]
    assert [(run["input"], run["output"]) for run in runs] == [("Why?", "Because.")] * 2
    assert runs[0]["stop_reason"] == "length"


def test_a_trace_with_no_model_or_agent_span_makes_no_run():
    embedding = span(3, "embeddings", {"gen_ai.request.model": "vectors"})
    assert assemble([span(1, None), span(2, "CHAIN", {"input.value": "Hi"}), embedding]) is None


def test_a_span_without_content_still_gives_its_finish_reason():
    run = assemble([span(2, "chat", {"gen_ai.response.finish_reasons": ["content_filter"]})])
    assert (run["input"], run["stop_reason"]) == (NOT_RECORDED, "content_filter")


def test_words_beside_a_call_for_a_tool_are_not_the_output():
    call = {"llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "track"}
    run = assemble([llm(2, reply="Let me look.", attributes=call)])
    assert (run.get("output"), run["stop_reason"]) == (None, "tool_call")


def test_a_model_inside_a_guardrail_does_not_speak_for_the_agent():
    spans = [llm(2), span(3, "GUARDRAIL"), llm(4, "Is this safe?", "safe", parent=3)]
    assert assemble(spans)["output"] == "No."


def test_a_chain_beside_the_model_call_is_not_the_answer():
    parser = span(3, "CHAIN", {"input.value": "raw", "output.value": "parsed"})
    run = assemble([span(1, None), llm(2), parser])
    assert (run["input"], run["output"]) == ("Can I pay in gold?", "No.")


@pytest.mark.parametrize(
    ("kind", "attributes", "context"),
    [
        ("RETRIEVER", {}, []),
        ("RETRIEVER", {"retrieval.documents.0.document.id": "d1"}, None),
        ("RETRIEVER", {"retrieval.documents.0.document.content": "__REDACTED__"}, None),
        ("RETRIEVER", {"output.value": "three documents"}, None),
        ("retrieval", {}, None),
        ("retrieval", {"gen_ai.retrieval.documents": "[]"}, []),
        ("retrieval", {"gen_ai.retrieval.documents": '[{"id": "d1", "score": 1}]'}, None),
        ("retrieval", {"gen_ai.retrieval.documents": [{"content": "Cards."}]}, ["Cards."]),
    ],
)
def test_finding_nothing_is_told_apart_from_recording_nothing(kind, attributes, context):
    assert assemble([span(2, kind, attributes), llm(3)]).get("context") == context


def test_the_context_is_in_rank_order_and_is_what_a_reranker_kept():
    found = {f"retrieval.documents.{n}.document.content": f"d{n}" for n in (10, 2, 0)}
    kept = {"reranker.output_documents.0.document.content": "d2"}
    spans = [span(2, "RETRIEVER", found), llm(4)]
    assert assemble(spans)["context"] == ["d0", "d2", "d10"]
    assert assemble([*spans, span(3, "RERANKER", kept)])["context"] == ["d2"]


def test_a_failed_call_is_an_error_unless_the_agent_recovered():
    timeout = llm(2, reply=None, failed=True, status_message="Request timed out.")
    assert assemble([timeout])["outcome"] == "error"
    assert "outcome" not in assemble([timeout, llm(3)])
    assert "outcome" not in assemble([timeout, span(1, "AGENT", {"output.value": "From memory."})])


def test_a_blocked_prompt_is_left_to_the_detector_with_its_code():
    message = "Error code: 400 - {'error': {'code': 'content_filter'}}"
    run = assemble([llm(2, reply=None, failed=True, status_message=message)])
    assert (run.get("outcome"), run["response"]["error"]["code"]) == (None, "content_filter")


def test_spans_that_are_each_others_parents_still_make_a_run():
    assert assemble([span(2, "CHAIN", parent=3), llm(3, parent=2)])["output"] == "No."


def test_redaction_reaches_inside_json_text_and_leaves_it_readable():
    asked = json.dumps([said("user", "Write to\nrené@example.com")])
    arguments = json.dumps({"body": json.dumps({"password": "hunter 2"})})
    attributes = {"gen_ai.input.messages": asked, "input.value": arguments}
    redacted = redact_span(span(1, "chat", attributes), Redactor(Sensitive))
    assert assemble([redacted])["input"] == "Write to\n[email]"
    assert json.loads(json.loads(redacted.attributes["input.value"])["body"]) == {
        "password": "[secret]"
    }


_ODD = [None, True, -1, 2**62, 1e308, "", " ", "\0\ud800", "[", "[1]", "{}", '{"a": {}}', "x" * 300]
_ODD += [[], [None], [[{}]], {}, {"role": [], "parts": {}}, [{"parts": [{"type": []}], "data": {}}]]


def mutated(value, chance):
    if chance.random() < 0.02:
        return chance.choice(_ODD)
    if isinstance(value, dict):
        return {name: mutated(entry, chance) for name, entry in value.items()}
    return [mutated(entry, chance) for entry in value] if isinstance(value, list) else value


def test_damaged_requests_give_spans_or_a_clear_error():
    chance, read = random.Random(1), 0
    spans = [*genai_trace(list)[1:], *rag_trace()[:1]]
    whole = as_protobuf(spans[:1])
    for _ in range(300):
        wire = bytearray(whole)
        wire[chance.randrange(len(wire))] = chance.randrange(256)
        text = json.dumps(mutated(as_json(spans[2:]), chance)).encode()
        for body, encoding in ((bytes(wire), Encoding.PROTOBUF), (text, Encoding.JSON)):
            with suppress(InvalidInputError):
                found = read_request(body, encoding, 64, 100).spans
                assemble(found)
                read += len(found)
    assert 100 < read < 600


def test_whatever_the_attributes_hold_the_run_is_valid():
    chance, preparer = random.Random(2), Preparer(Project(name="p"), 64)
    spans = [
        *genai_trace(list),
        *(replace(s, span_id=f"a{s.span_id[1:]}") for s in rag_trace()[1:]),
    ]
    names = sorted({name for each in [*spans, *rag_trace()] for name in each.attributes})
    names.remove("demur.outcome")
    for _ in range(150):
        odd = [
            replace(
                each,
                attributes={name: mutated(value, chance) for name, value in each.attributes.items()}
                | {name: chance.choice(_ODD) for name in chance.sample(names, 3)},
                start=chance.choice([each.start, 0, 2**64 - 1]),
                failed=chance.random() < 0.2,
            )
            for each in spans
        ]
        received = read_json(as_json([*odd, llm(9)])).spans
        run = assemble(redact_span(each, Redactor(["email"])) for each in received)
        assert preparer.one(Record(run), now()).id == TRACE
