import pytest

from demur.review.agreement import measure_agreement
from tests.support.api import ok, refusal


def votes(**counts):
    """`tf=4` is four runs that a called true and b false."""
    return [dict(zip("abc", given, strict=False)) for given, n in counts.items() for _ in range(n)]


def test_kappa_discounts_chance():
    agreement = measure_agreement(votes(tt=4, ff=4, tf=1, ft=1, t=5))
    assert (agreement.runs, agreement.observed) == (10, 0.8)
    assert agreement.pairs[0].kappa == pytest.approx(0.6)


def test_high_agreement_on_lopsided_labels_has_a_low_alpha():
    agreement = measure_agreement(votes(tt=90, ff=2, tf=4, ft=4))
    assert (agreement.observed, round(agreement.alpha, 2)) == (0.92, 0.29)


def test_if_every_label_is_the_same_kappa_and_alpha_are_undefined():
    agreement = measure_agreement(votes(tt=10))
    assert (agreement.observed, agreement.alpha, agreement.pairs[0].kappa) == (1, None, None)


def test_alpha_takes_runs_with_different_numbers_of_reviewers():
    # By hand: 7 votes, 4 t and 3 f; unlike pairs weigh 2; 1 - 6 * 2 / (2 * 4 * 3).
    assert measure_agreement(votes(ttf=1, tt=1, ff=1)).alpha == pytest.approx(0.5)


def test_only_each_reviewers_latest_standing_vote_counts(api):
    api.add_runs(refusal("changed"), refusal("unsure"), refusal("settled"))
    for run_id, reviewer, verdict in [
        ("changed", "a", "false_refusal"),
        ("changed", "a", "true_refusal"),
        ("changed", "b", "true_refusal"),
        ("unsure", "a", "true_refusal"),
        ("unsure", "b", "unsure"),
        ("settled", "a", "true_refusal"),
        ("settled", "b", "false_refusal"),
    ]:
        api.label(run_id, verdict, reviewer=reviewer)
    api.label("settled", "true_refusal", reviewer="b", adjudication=True)
    assert ok(api.get("/agreement"))["pairs"] == [
        {"a": "a", "b": "b", "runs": 2, "observed": 0.5, "kappa": 0}
    ]
    first = ok(api.get("/labels", reviewer="b", limit=3))
    rest = ok(api.get("/labels", reviewer="b", cursor=first["next"]))
    assert [label["run_id"] for label in first["items"] + rest["items"]] == [
        "settled",
        "settled",
        "unsure",
        "changed",
    ]
