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
