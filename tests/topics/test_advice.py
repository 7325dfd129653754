import pytest

from demur.topics.advice import advise

GAP, MISS = ("true_refusal", "insufficient_context"), ("true_refusal", "retrieval_miss")
SAFETY, RIGHT = ("true_refusal", "safety_policy"), ("true_refusal", None)
WRONG = ("false_refusal", None)


@pytest.mark.parametrize(
    ("judged", "action"),
    [
        ({GAP: 2}, "review"),
        ({GAP: 1, MISS: 1, WRONG: 1}, "review"),
        ({GAP: 1, RIGHT: 2}, "review"),
        ({GAP: 2, MISS: 2}, "review"),
        ({GAP: 2, RIGHT: 1}, "write_article"),
        ({GAP: 3, RIGHT: 30}, "write_article"),
        ({WRONG: 1, RIGHT: 2}, "give_cause"),
        ({SAFETY: 1, RIGHT: 2}, "give_cause"),
        ({WRONG: 5, RIGHT: 10}, "loosen_prompt"),
        ({GAP: 9, MISS: 8, WRONG: 3}, "write_article"),
    ],
)
def test_advice_needs_a_majority_or_many_verdicts(judged, action):
    assert advise(judged, refusals=40).action == action
