import json

import pytest

from tests.support.files import message, runs_in


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_a_status_that_never_says_refused_is_no_outcome():
    table = "input,output,Status\na,No.,success\nb,No.,200\nc,,failed\nd,No.,failed\n"
    assert [run.get("outcome") for run in runs_in(table)] == [None, None, "error", None]
    assert runs_in(table)[0]["metadata"] == {"Status": "success"}
    assert (
        runs_in("input,status\na,ok\n", overrides={"outcome": "status"})[0]["outcome"] == "answered"
    )


def test_one_refusal_far_down_makes_status_the_outcome():
    runs = runs_in("input,status\n" + "a,success\n" * 1001 + "b,refused\n")
    assert (runs[0]["outcome"], runs[-1]["outcome"]) == ("answered", "refused")


def test_the_context_is_what_was_retrieved_and_not_the_ideal_passage():
    [run] = runs_in([{"input": "a", "context": ["ideal"], "retrievalContext": ["found"]}])
    assert (run["context"], run["metadata"]) == (["found"], {"context": ["ideal"]})


@pytest.mark.parametrize(("material", "question"), [("", "Translate"), ("Hi", "Translate\n\nHi")])
def test_an_instruction_comes_before_its_input(material, question):
    [run] = runs_in([{"instruction": "Translate", "input": material, "output": "No."}])
    assert run["input"] == question


def test_a_conversation_is_a_run_of_its_last_turn():
    said = [
        ("system", "Be brief."),
        ("human", "Hi"),
        ("gpt", "Yes?"),
        ("human", "Gold?"),
        ("gpt", "No."),
    ]
    turns = [{"from": who, "value": words} for who, words in said]
    cell = json.dumps(turns).replace('"', '""')
    for content in ([{"conversations": turns}], f'id,conversations\n1,"{cell}"\n'):
        [run] = runs_in(content)
        assert (run["input"], run["output"], run["system_prompt"]) == ("Gold?", "No.", "Be brief.")
        assert len(run["messages"]) == 3


@pytest.mark.parametrize(
    "names",
    [
        ("traceId", "parentObservationId", "startTime"),
        ("trace_id", "parent_observation_id", "start_time"),
    ],
)
def test_langfuse_observations_are_gathered_by_trace_wherever_they_lie(names):
    def row(trace, parent, **more):
        return dict(zip(names, (trace, parent, "2026-03-01T09:00:00Z"), strict=True)) | more

    first, second = runs_in(
        lines(
            row("a", "root", type="RETRIEVER", output='["Cards only."]'),
            row("b", "", input="Silver?", output="Yes."),
            row("a", "", input="Gold?", output="No."),
        )
    )
    assert (first["id"], first["input"], first["context"]) == ("a", "Gold?", ["Cards only."])
    assert (second["id"], second["output"]) == ("b", "Yes.")


def test_a_langsmith_trace_is_one_run_and_its_project_is_no_conversation():
    shared = {"trace_id": "t", "session_id": "project", "status": "success", "inputs": {}}
    child = shared | {"parent_run_id": "t"}
    [run] = runs_in(
        lines(
            child
            | {"run_type": "retriever", "outputs": {"documents": [{"page_content": "Cards."}]}},
            child | {"run_type": "llm", "outputs": {"generations": [[{"text": "yes"}]]}},
            shared
            | {
                "run_type": "chain",
                "inputs": {"messages": [["user", "Gold?"]]},
                "outputs": {
                    "messages": [message("user", "Gold?"), {"type": "ai", "content": "No."}]
                },
                "extra": {"metadata": {"thread_id": "chat"}},
            },
        )
    )
    assert (run["input"], run["output"], run["context"]) == ("Gold?", "No.", ["Cards."])
    assert (run["conversation_id"], run.get("outcome")) == ("chat", None)


def test_promptfoos_thinking_is_not_the_reply():
    row = {"promptIdx": 0, "testIdx": 0, "provider": {}, "vars": {"question": "When?"}}
    [run] = runs_in([row | {"response": {"output": "Thinking: I can't tell yet.\n\nIn May."}}])
    assert run["output"] == "In May."
