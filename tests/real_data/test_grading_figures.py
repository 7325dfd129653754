import json

import pytest

from benchmarks import grading
from demur.grading.answers import grade_answer
from tests.support.api import answer, item
from tests.support.needs import SHARED_DATA, needs_shared_data, sqlite_unless_thorough

pytestmark = needs_shared_data


@pytest.mark.parametrize(
    ("read", "decided", "agrees", "called_wrong"),
    [(grading.evouna, 0.85, 0.95, 0.04), (grading.financebench, 0.50, 0.92, 0.03)],
)
def test_answers_are_graded_as_people_did(read, decided, agrees, called_wrong):
    graded = [(each, grading.grade(each)) for each in read(SHARED_DATA)]
    whole, held_out = grading.score(graded), grading.score([g for g in graded if g[0].held_out])
    assert whole.decided.value >= decided
    for score in (whole, held_out):
        assert score.agrees.value >= agrees
        assert score.right_called_wrong.value <= called_wrong


@sqlite_unless_thorough
def test_the_precision_that_people_found_on_financebench_lies_within_the_bounds(api):
    answers = list(grading.financebench(SHARED_DATA))
    references = {each.question: each.references for each in answers}
    api.add_items(*(item(None, asked, answers=given) for asked, given in references.items()))
    api.add_runs(*(answer(f"r{n}", each.question, each.text) for n, each in enumerate(answers)))
    by_people = sum(each.is_right for each in answers) / len(answers)
    bounds = api.metrics()["bounds"]["answer_precision"]
    assert round(by_people, 2) == 0.68
    assert 0.35 < bounds["low"] < by_people < bounds["high"] < 0.95


def test_the_awkward_cases_get_an_acceptable_verdict():
    lines = (SHARED_DATA.parent / "inputs/grading.jsonl").read_bytes().splitlines()
    for case in map(json.loads, lines):
        grade = grade_answer(case["output"], [case["reference"]], "contains", "What is it?")
        assert grade.verdict in case["verdict_in"], case
