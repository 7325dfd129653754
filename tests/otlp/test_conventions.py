import json

import pytest

from demur.otlp.trace_to_run import assemble
from demur.rules.providers import read_reply
from demur.runs.notices import CUT_SHORT, NOT_RECORDED, notices_of
from tests.support.spans import llm, span

ASKED, TOLD = "Can I pay in gold?", "I cannot say."
FILLED = f"Context: We take cards.\nQuestion: {ASKED}"
USER, AGENT = {"role": "user", "content": ASKED}, {"role": "assistant", "content": TOLD}


def as_json(attributes):
    return {k: v if isinstance(v, str) else json.dumps(v) for k, v in attributes.items()}


def chain(given=None, returned=None, number=1, **fields):
    values = {"input.value": given, "output.value": returned}
    return span(number, "CHAIN", as_json({k: v for k, v in values.items() if v}), **fields)


def plain(number, attributes, **fields):
    return span(number, None, as_json(attributes), **fields)


def calling(number, name, arguments):
    prefix = "llm.output_messages.0.message.tool_calls.0.tool_call.function"
    call = {f"{prefix}.name": name, f"{prefix}.arguments": json.dumps(arguments)}
    return llm(number, reply=None, attributes=call)


def event(name, **attributes):
    return {"name": f"gen_ai.{name}", "attributes": attributes}


TRACES = {
    "a template's variable": [llm(2, FILLED, TOLD, {"gen_ai.prompt.variable.question": ASKED})],
    "a template round the search": [
        span(2, "retrieval", {"gen_ai.retrieval.query.text": ASKED}),
        llm(3, FILLED, TOLD),
    ],
    "arguments as JSON": [chain({"args": [ASKED], "kwargs": {"k": 3}}), llm(2, FILLED, TOLD)],
    "a grader after the reply": [llm(2, ASKED, TOLD), llm(3, f"Is this right? {TOLD}", "Yes.")],
    "a grader's verdict as the result": [
        chain(ASKED, {"result": "yes"}),
        llm(2, FILLED, TOLD),
        llm(3, TOLD, "yes"),
    ],
    "a title after the reply": [
        chain(ASKED, {"answer": TOLD}),
        llm(2, FILLED, TOLD),
        llm(3, "Give a title", "Gold"),
    ],
    "follow-up questions after the reply": [
        llm(2, ASKED, TOLD),
        llm(3, f"Suggest three follow-up questions. {TOLD}", '["Can I pay by card?"]'),
    ],
    "a title that no outer span rules out": [llm(2, ASKED, TOLD), llm(3, "Write a title", "Gold")],
    "a status as the result": [chain(ASKED, {"status": "ok"}), llm(2, FILLED, TOLD)],
    "an id as the result": [chain(ASKED, {"messageId": "m1"}), llm(2, FILLED, TOLD)],
    "an earlier turn's reply": [
        chain(ASKED, {"messages": [USER, AGENT | {"content": "Hello."}, USER]}),
        llm(2, ASKED, TOLD),
    ],
    "a repr": [chain(ASKED, "StopEvent(result=Output(text='I ca..."), llm(2, FILLED, TOLD)],
    "a generator": [chain(ASKED, "<generator object f at 0x7f>"), llm(2, FILLED, TOLD)],
    "JSON cut short": [chain(ASKED, '{"messages": [{"role": "us'), llm(2, FILLED, TOLD)],
    "an output tool": [calling(2, "final_result", {"note": TOLD})],
    "a schema as a tool": [calling(2, "Reply", {"answer": TOLD, "sources": []})],
    "OpenLLMetry": [
        plain(
            1,
            {
                "traceloop.span.kind": "workflow",
                "traceloop.entity.input": {"inputs": {"question": ASKED}, "kwargs": {"name": "a"}},
                "traceloop.entity.output": {"outputs": TOLD, "kwargs": {"tags": []}},
            },
        ),
        llm(2, FILLED, "Draft."),
    ],
    "Vercel": [
        plain(
            1, {"ai.operationId": "ai.streamText", "ai.prompt": {"system": "S", "prompt": ASKED}}
        ),
        plain(
            2,
            {
                "ai.operationId": "ai.streamText.doStream",
                "ai.prompt.messages": [USER | {"content": [{"type": "text", "text": FILLED}]}],
                "ai.response.text": TOLD,
            },
        ),
    ],
    "Langfuse": [
        plain(
            2,
            {
                "langfuse.observation.type": "generation",
                "langfuse.observation.input": {"messages": [USER]},
                "langfuse.observation.output": AGENT,
            },
        )
    ],
    "events": [
        span(
            2,
            "chat",
            events=[
                event("user.message", content=json.dumps([{"text": ASKED}])),
                event("choice", message=json.dumps(AGENT)),
            ],
        )
    ],
    "too many attributes": [
        llm(2, "Old?", TOLD, as_json({"input.value": {"messages": [USER, AGENT, USER]}}))
    ],
    "a state with names of its own": [
        chain({"who": "u1", "ask": ASKED}, {"ask": ASKED, "terms": "gold", "out": TOLD}),
        llm(2, f"Reword: {ASKED}", "gold"),
    ],
    "stated fields alone": [plain(1, {"demur.input": ASKED, "demur.output": TOLD})],
}


@pytest.mark.parametrize("name", TRACES)
def test_the_question_is_the_users_and_the_reply_is_what_they_were_told(name):
    run = assemble(TRACES[name])
    assert (run["input"], run["output"], run.get("steps")) == (ASKED, TOLD, None)


def test_a_plain_yes_to_a_follow_up_is_a_reply():
    assert assemble([llm(2, "Rewrite this", "gold payments"), llm(3, ASKED, "Yes.")])["output"] == (
        "Yes."
    )


def test_a_structured_reply_keeps_its_flags():
    arguments = {"answer": "", "can_answer": False}
    assert json.loads(assemble([calling(2, "Reply", arguments)])["output"]) == arguments


def test_a_refusal_field_in_a_graphs_state_is_seen():
    refused = {"type": "ai", "data": {"content": "", "additional_kwargs": {"refusal": "No."}}}
    run = assemble([chain(ASKED, {"messages": [USER, refused]}), llm(2, reply=None)])
    assert (run["output"], read_reply(run["response"]).signal.outcome) == ("No.", "refused")


def test_a_tripped_guardrail_holds_the_reply_back_unless_the_agent_tries_again():
    tripped = {"failed": True, "status_message": "Guardrail tripwire triggered"}
    spans = [llm(2, ASKED, "Yes."), span(4, "GUARDRAIL", **tripped)]
    run = assemble(spans)
    assert (run.get("output"), run["draft"]) == (None, "Yes.")
    assert run["stop_reason"] == "guardrail_intervened"
    run = assemble([*spans, llm(6, ASKED, "Cards only.")])
    assert (run["output"], run.get("draft"), run.get("stop_reason")) == ("Cards only.", None, None)


@pytest.mark.parametrize(
    ("told", "outcome"),
    [("Empty Response", "refused"), ("No results.", "refused"), ("Yes, we take gold.", None)],
)
def test_a_search_that_finds_nothing_makes_a_run_without_a_model(told, outcome):
    run = assemble([chain(ASKED, told), span(2, "RETRIEVER")])
    assert (run["input"], run["context"], run.get("outcome")) == (ASKED, [], outcome)


def test_an_old_question_is_not_taken_for_one_that_the_sender_dropped():
    run = assemble([llm(2, "Old?", None, dropped=60)])
    assert (run["input"], notices_of(run)) == (NOT_RECORDED, [CUT_SHORT])


def test_a_helper_that_is_marked_as_a_model_makes_no_run():
    assert (
        assemble([span(1, "LLM", as_json({"input.value": {"memory": "Memory(size=3)"}}))]) is None
    )


def test_a_resources_fields_alone_make_no_run():
    assert assemble([span(1, None, resource={"demur.eval_id": "nightly"})]) is None


def test_a_document_keeps_its_id_title_link_and_score():
    details = {"title": "Paying", "source": "https://help.example/pay"}
    document = {"content": "Cards.", "id": "d1", "score": 0.5, "metadata": json.dumps(details)}
    found = {f"retrieval.documents.0.document.{name}": value for name, value in document.items()}
    assert assemble([span(2, "RETRIEVER", found), llm(3)])["context"] == [
        {"text": "Cards.", "id": "d1", "title": "Paying", "url": details["source"], "score": 0.5}
    ]
