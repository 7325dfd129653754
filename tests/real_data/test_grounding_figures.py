from benchmarks import grounding
from tests.support.needs import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data


def test_grounding_passes_correct_answers_and_refuses_swapped_ones():
    answers = list(grounding.correct_answers(SHARED_DATA))
    tried = list(grounding.trials(answers, sample=600))
    assert len(answers) == 4393
    assert grounding.passed(tried).value >= 0.98
    assert grounding.refused(tried).value >= 0.90


def test_grounding_lets_faithful_replies_by():
    faithful, others = grounding.blocked_in_mtrag(SHARED_DATA)
    assert (faithful.denominator, others.denominator) == (287, 34)
    assert faithful.value <= 0.07
    assert others.value >= 0.40
