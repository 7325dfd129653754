import json

import pytest

from tests.support.api import ok
from tests.support.needs import SHARED_DATA, needs_shared_data, thorough

pytestmark = needs_shared_data


@pytest.mark.parametrize(
    ("kind", "order"),
    [("sqlite", -1), thorough("postgres", 1), thorough("sqlite", 1), thorough("postgres", -1)],
)
def test_berts_predictions_give_the_published_counts(server, order):
    api = server.api()
    predictions = json.loads((SHARED_DATA / "squad2/bert-predictions.json").read_text())
    runs = [
        {"id": name, "golden_id": name, "answer": text, "status": "success" if text else "refused"}
        for name, text in predictions.items()
    ]
    golden = (SHARED_DATA / "squad2/dev-v2.0.json").read_bytes()
    steps = [
        lambda: ok(api.post("/golden-sets/squad/items", content=golden)),
        lambda: [api.add_runs(*runs[at : at + 5000]) for at in range(0, len(runs), 5000)],
    ]
    for step in steps[::order]:
        step()
    assert api.verdicts() == {
        "true_refusal": 4956,
        "false_refusal": 826,
        "missed_refusal": 989,
        "correct_answer": 4393,
        "wrong_answer": 709,
    }
    metrics = api.metrics()
    rates = ("refusal_accuracy", "refusal_recall", "answer_precision", "answer_recall")
    assert [round(metrics[name]["value"] * 100, 2) for name in rates] == [
        85.71,
        83.36,
        72.12,
        74.11,
    ]
