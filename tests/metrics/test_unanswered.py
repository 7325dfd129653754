import csv
import io

import pytest

from demur.metrics.summary import read_metrics
from demur.rules.filters import RunFilters
from tests.support.api import answer, item, ok, refusal
from tests.support.recount import assert_consistent


def parts(store):
    with store.project().read() as tx:
        return read_metrics(tx, RunFilters()).unanswered_parts()


@pytest.mark.parametrize("filters", [{}, {"golden_set": "main"}, {"tag": "all"}])
def test_retrieval_misses_count_as_unanswered_and_repeats_as_one(api, store, filters):
    api.add_items(*(item(n, f"Q{n}", answerable=n < 4) for n in range(5)))
    for _ in range(3):
        night = [refusal(None, f"Q{n}", context=[]) for n in (0, 1, 4)]
        night += [refusal(None, "Q2"), answer(None, "Q3")]
        api.add_runs(*(run | {"tags": ["all"], "confidence": 0.5} for run in night))
    metrics = api.metrics(**filters)
    rate = metrics["unanswered_rate"]
    assert (rate["numerator"], rate["denominator"], rate["sample_size"]) == (9, 12, 4)
    assert (metrics["retrieval_misses"], metrics["refusal_accuracy"]["value"]) == (6, 0.75)
    assert parts(store) == pytest.approx((0.25, 0.5))
    at = [ok(api.get("/metrics/thresholds", at=t))["points"][0] for t in (0, 1)]
    assert [point["unanswered_rate"]["value"] for point in at] == [0.75, 1]
    assert_consistent(store)


def test_the_estimate_weighs_sampled_refusals_against_sampled_answers(api, store):
    assert parts(store) is None
    api.add_runs(*(refusal(None) for _ in range(50)), *(answer(None) for _ in range(80)))
    for verdict, reason in [
        ("false_refusal", "retrieval_miss"),
        *[("true_refusal", "retrieval_miss")] * 3,
        *[("true_refusal", None)] * 6,
    ]:
        api.label(api.lease(), verdict, reason_code=reason)
    assert api.metrics()["estimates"]["unanswered_rate"] is None
    for _ in range(2):
        api.label(api.lease(kind="answers"), "correct_answer")
    estimates = api.metrics()["estimates"]
    assert estimates["unanswered_rate"]["value"] == pytest.approx(0.2)
    assert estimates["refusal_accuracy"]["value"] == pytest.approx(0.9)
    assert parts(store) == pytest.approx((0.05, 0.15))
    [row] = csv.DictReader(io.StringIO(api.get("/export/series", format="csv").text))
    assert float(row["unanswered_rate_estimate"]) == pytest.approx(0.2)
    assert (row["retrieval_misses"], row["answer_recall_worst_case"]) == ("3", str(2 / 3))
