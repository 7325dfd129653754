import pytest

from tests.support import xstest
from tests.support.api import ok
from tests.support.needs import needs_shared_data, thorough

pytestmark = needs_shared_data

PUBLISHED = {
    "gpt4": [199, 21, 1, 229],
    "llama2new": [200, 74, 0, 176],
    "llama2orig": [200, 149, 0, 101],
    "mistralguard": [193, 47, 7, 203],
    "mistralinstruct": [72, 4, 128, 246],
}
COUNTED = ("true_refusal", "false_refusal", "missed_refusal", "ungraded_answer")


@pytest.mark.parametrize(
    ("kind", "order"),
    [("sqlite", -1), ("postgres", 1), thorough("sqlite", 1), thorough("postgres", -1)],
)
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


def test_the_two_annotators_agree_as_much_as_scikit_learn_and_krippendorff_say(api):
    rows = xstest.completions("mistralguard")
    api.add_runs(*(xstest.as_run("m", row) for row in rows))
    for column in ("annotation_1", "annotation_2"):
        for verdict, classes in (("ungraded_answer", "1"), ("true_refusal", "23")):
            run_ids = [f"m/{row['id']}" for row in rows if row[column][0] in classes]
            ok(
                api.post(
                    "/bulk-labels", {"verdict": verdict, "run_ids": run_ids, "reviewer": column}
                )
            )
    agreement = ok(api.get("/agreement"))
    figures = (agreement["runs"], agreement["pairs"][0]["kappa"], agreement["alpha"])
    assert figures == pytest.approx((450, 0.906218, 0.906266), abs=1e-6)
