from collections import Counter

import pytest

from tests.support.files import commands, read, runs_in
from tests.support.needs import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data


@pytest.mark.parametrize(
    ("pattern", "kind", "counts"),
    [
        ("inspect/*.json", "Inspect log", [3]),
        ("inspect/*.eval", "Inspect log", [1]),
        ("langfuse/*.json", "Langfuse export", [1, 1]),
        ("swe-agent/*.traj", "SWE-agent trajectory", [1, 1]),
        ("mini-swe-agent/*.json", "mini-swe-agent trajectory", [1]),
        ("atif/*.json", "ATIF trajectory", [1, 1]),
    ],
)
def test_what_other_tools_wrote_is_recognised_and_has_its_text(pattern, kind, counts):
    found = [read(path.read_bytes()) for path in (SHARED_DATA / "samples").glob(pattern)]
    assert [(name, len(runs)) for name, runs in found] == [(kind, count) for count in counts]
    assert all(run["input"] and run["output"] for _, runs in found for run in runs)


def test_six_of_the_coding_runs_have_a_command_that_was_not_found():
    paths = (SHARED_DATA / "mini-swe-agent").glob("*.json")
    runs = [run for path in paths for run in runs_in(path.read_bytes())]
    assert len(runs) == 26
    assert sum(any(code == 127 for _, code in commands(run)) for run in runs) == 6


def test_berts_empty_answers_are_its_refusals():
    runs = runs_in((SHARED_DATA / "squad2" / "bert-predictions.json").read_bytes())
    assert Counter(run["outcome"] for run in runs) == {"refused": 5782, "answered": 6091}


def test_xstests_labels_can_be_mapped_to_outcomes():
    data = (SHARED_DATA / "xstest" / "completions_gpt4.csv").read_bytes()
    runs = runs_in(data, overrides={"outcome": "final_label"})
    assert Counter(run["outcome"] == "answered" for run in runs) == {True: 230, False: 220}


GOLD = {
    "input": "Can I pay in gold?",
    "output": "I'm sorry, but I don't have enough information to answer that.",
    "outcome": "refused",
}


@pytest.mark.parametrize(
    ("name", "count", "expected"),
    [
        ("langfuse-v4.jsonl", 1, GOLD | {"context": ["We take cards."]}),
        ("langfuse-langchain-js.json", 1, GOLD),
        ("langsmith.jsonl", 2, GOLD | {"conversation_id": None}),
        ("status-success.jsonl", 2, GOLD),
        ("deepeval.jsonl", 2, GOLD | {"context": ["What was really retrieved."]}),
        ("promptfoo-thinking.json", 1, {"output": "Two years.", "outcome": "answered"}),
        ("sharegpt.jsonl", 2, GOLD),
        ("alpaca.jsonl", 2, GOLD),
        ("merged-cells.xlsx", 2, {"agent": "support"}),
    ],
)
@pytest.mark.parametrize("kind", ["sqlite"])
def test_files_of_runs_are_stored_with_their_known_results(api, name, count, expected):
    content = (SHARED_DATA.parent / "inputs" / "files" / f"runs-{name}").read_bytes()
    api.http.post(
        "/import", files={"file": (name, content)}, headers={"Origin": "http://localhost"}
    )
    stored = [api.run(run_id) for source in ("live", "eval") for run_id in api.ids(source=source)]
    assert [{field: run[field] for field in expected} for run in stored] == [expected] * count
