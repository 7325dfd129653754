from benchmarks import grounding
from tests.support.needs import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data


def test_grounding_passes_correct_answers_and_refuses_swapped_ones():
    answers = list(grounding.correct_answers(SHARED_DATA))
    tried = list(grounding.trials(answers, sample=600))
    assert len(answers) == 4393
    assert grounding.passed(tried).value >= 0.98
    assert grounding.refused(tried).value >= 0.90
