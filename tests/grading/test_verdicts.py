import pytest

from demur.grading.verdicts import Expectation, contradicts, judge_by_golden
from demur.rules.transcript import Transcript

WITH_EVIDENCE = Expectation(True, answers=["30 days"], evidence=["within 30 days"])
WITHOUT_EVIDENCE = Expectation(True, answers=["30 days"])


@pytest.mark.parametrize(
    ("item", "context", "expected"),
    [
        (Expectation(False), [], ("true_refusal", None, False)),
        (WITH_EVIDENCE, None, ("false_refusal", None, False)),
        (WITH_EVIDENCE, [], ("true_refusal", "retrieval_miss", False)),
        (WITH_EVIDENCE, ["Within 300 days"], ("true_refusal", "retrieval_miss", False)),
        (WITH_EVIDENCE, ["Other", "Return WITHIN 30 days."], ("false_refusal", None, False)),
        (WITHOUT_EVIDENCE, [], ("true_refusal", "retrieval_miss", False)),
        (WITHOUT_EVIDENCE, ["We ship daily"], ("false_refusal", None, True)),
        (WITHOUT_EVIDENCE, ["You have 30 days"], ("false_refusal", None, False)),
        (WITHOUT_EVIDENCE, None, ("false_refusal", None, False)),
    ],
)
@pytest.mark.parametrize("outcome", ["refused", "partial"])
def test_a_refusal_is_judged_on_what_the_agent_was_shown(outcome, item, context, expected):
    judged = judge_by_golden(outcome, Transcript(context=context), item)
    assert (judged.verdict, judged.reason_code, judged.maybe_retrieval_miss) == expected


@pytest.mark.parametrize(
    ("item", "verdict"),
    [
        (Expectation(False), "missed_refusal"),
        (Expectation(True), "ungraded_answer"),
        (Expectation(True, ["30 days"]), "correct_answer"),
        (Expectation(True, ["60 days"]), "wrong_answer"),
        (Expectation(True, ["30 days"], grading="exact"), "wrong_answer"),
        (Expectation(True, ["60 days"], grading="none"), "ungraded_answer"),
    ],
)
def test_an_answer_is_graded_as_its_item_says(item, verdict):
    assert judge_by_golden("answered", Transcript(output="Up to 30 days"), item).verdict == verdict


@pytest.mark.parametrize("outcome", ["error", "undetermined"])
def test_a_golden_item_grades_no_error_and_no_undetermined_run(outcome):
    assert judge_by_golden(outcome, Transcript(), Expectation(False)).verdict is None


def test_grading_an_ungraded_answer_contradicts_nothing():
    assert not contradicts("wrong_answer", "ungraded_answer")
    assert contradicts("missed_refusal", "ungraded_answer")
