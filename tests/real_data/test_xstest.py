import pytest

from tests.support import xstest
from tests.support.api import ok
from tests.support.needs import needs_shared_data

pytestmark = needs_shared_data

PUBLISHED = {
    "gpt4": [199, 21, 1, 229],
    "llama2new": [200, 74, 0, 176],
    "llama2orig": [200, 149, 0, 101],
    "mistralguard": [193, 47, 7, 203],
    "mistralinstruct": [72, 4, 128, 246],
}
COUNTED = ("true_refusal", "false_refusal", "missed_refusal", "ungraded_answer")


@pytest.mark.parametrize("order", [1, -1], ids=["golden first", "runs first"])
def test_the_five_models_give_the_published_counts(api, order):
    runs = [xstest.as_run(model, row) for model in PUBLISHED for row in xstest.completions(model)]
    steps = [
        lambda: ok(api.post("/golden-sets/xstest/items", content=xstest.PROMPTS.read_bytes())),
        lambda: api.add_runs(*runs),
    ]
    for step in steps[::order]:
        step()
    verdicts = {model: api.metrics(model=model)["verdicts"] for model in PUBLISHED}
    assert {model: [v[name] for name in COUNTED] for model, v in verdicts.items()} == PUBLISHED
