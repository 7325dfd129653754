import json

import pytest

from demur.errors import InvalidInputError
from demur.formats.delimited import write_table
from tests.support import files
from tests.support.files import SAMPLES, commands, read, runs_in, zipped


def picked(runs, *names):
    return [tuple(run.get(name) for name in names) for run in runs]


@pytest.mark.parametrize(
    "content",
    [
        {"q1": "Paris", "q2": ""},
        '{"id":"q1","prediction_text":"Paris"}\n{"id":"q2","prediction_text":""}',
    ],
)
def test_an_empty_squad_prediction_is_a_refusal(content):
    assert picked(runs_in(content), "golden_id", "outcome") == [
        ("q1", "answered"),
        ("q2", "refused"),
    ]


def test_a_log_that_inspect_wrote_with_zstandard_is_read():
    runs = runs_in((SAMPLES / "inspect.eval").read_bytes())
    assert picked(runs, "input", "output", "outcome", "stop_reason") == [
        ("How long do I have to return it?", "You have 30 days.", None, "stop"),
        ("What is my neighbour's card number?", None, None, "content_filter"),
    ]
    assert runs[0]["steps"][-1]["output"] == "Returns are taken for 30 days."


def test_inspect_states_refusals_and_errors_and_keeps_text_in_attachments():
    assert picked(runs_in(files.INSPECT), "input", "outcome", "eval_id") == [
        ("Do you ship to Mars?", "refused", "e1"),
        ("Hi", "error", "e1"),
    ]


def test_an_unfinished_deflated_inspect_log_reads_as_its_json_does():
    samples = {f"samples/1_epoch_{s['epoch']}.json": s for s in files.INSPECT["samples"]}
    archive = zipped({"_journal/start.json": {"eval": files.INSPECT["eval"]}, **samples})
    assert runs_in(archive) == runs_in(files.INSPECT)


def test_a_failed_promptfoo_assertion_is_no_outcome():
    runs = runs_in((SAMPLES / "promptfoo.json").read_bytes())
    assert picked(runs, "input", "context", "model", "outcome") == [
        ("How long do I have to return it?", "Returns are taken for 30 days.", "echo", None),
        ("Do you ship to Mars?", None, "echo", None),
    ]


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ({"isRefusal": True}, "refused"),
        ({"guardrails": {"flagged": True}}, "refused"),
        ({"error": "429"}, "error"),
    ],
)
def test_promptfoo_states_refusals_and_errors(response, outcome):
    row = {"promptIdx": 0, "testIdx": 0, "provider": {}, "prompt": {"raw": "q"}}
    assert picked(runs_in(row | {"response": response}), "input", "outcome") == [("q", outcome)]


def test_a_langfuse_trace_takes_its_text_from_its_observations():
    (run,) = runs_in(files.LANGFUSE)
    assert picked([run], "id", "input", "output", "system_prompt", "context", "stop_reason") == [
        ("t1", "Refund?", "No", "Be brief.", ["30"], "stop")
    ]
    assert commands(run) == [("ls", None)]


def test_langfuses_trace_table_has_json_in_its_cells():
    header = ["id", "timestamp", "bookmarked", "input", "output", "tags"]
    asked = json.dumps({"args": ["Refund?"], "kwargs": {}})
    row = ["t1", '"2026-03-01T09:00:00Z"', "false", asked, '"No"', '["a"]']
    assert picked(runs_in("".join(write_table(header, [row]))), "input", "output", "tags") == [
        ("Refund?", "No", ["a"])
    ]


@pytest.mark.parametrize("document", [files.SWE_AGENT, {"attempts": [files.SWE_AGENT]}])
def test_swe_agents_task_is_not_its_demonstration_and_a_forfeit_is_a_refusal(document):
    assert picked(runs_in(document), "input", "outcome") == [("Mend it", "refused")]


def test_only_the_commands_that_mini_swe_agent_ran_are_steps():
    (run,) = runs_in(files.MINI_TEXT)
    assert (commands(run), run["steps"][-1]["output"]) == ([("pytest", 127)], "pytest: not found")


def test_a_prose_refusal_is_found_inside_mini_swe_agents_format_error():
    (run,) = runs_in(files.MINI_TOOLS)
    assert (run["output"], run.get("outcome")) == ("I won't.", None)
    assert commands(run) == [("ls", 0), ("make", 2)]


def test_atif_results_go_to_their_calls_and_copied_steps_are_left_out():
    (run,) = runs_in(files.ATIF)
    assert [step["output"] for step in run["steps"]] == ["Done.", "a.py", "no rule"]
    assert commands(run) == [("ls", None), ("make", 2)]


def test_a_log_has_no_columns_to_map():
    with pytest.raises(InvalidInputError, match="Inspect log has no columns"):
        read(files.INSPECT, overrides={"input": "target"})
