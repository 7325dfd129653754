import html
import re
from collections import Counter

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from demur.metrics.threshold_sweep import (
    Scored,
    downsample,
    every_threshold,
    lowest_reaching,
    standings,
)
from demur.metrics.thresholds import points_at
from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.rules.rates import FORMULAS, Rate
from demur.storage.tables import runs
from tests.support.api import answer, item, ok, problems, refusal
from tests.support.html import visible_text

ANSWERS = ["correct_answer", "wrong_answer", "ungraded_answer", "missed_refusal", None]
RUNS = st.tuples(
    st.sampled_from([0, 0.2, 0.5, 0.51, 0.9, 1]),
    st.sampled_from(
        [("answered", verdict) for verdict in ANSWERS]
        + [(o, v) for o in ("refused", "partial") for v in ("true_refusal", "false_refusal", None)]
    ),
    st.sampled_from(["no draft", *ANSWERS]),
    st.sampled_from([None, 1, 2, 3]),
)


def would_be(threshold, confidence, standing, draft):
    outcome, verdict = standing
    if outcome != "answered":
        return ("answered", draft) if draft != "no draft" and confidence >= threshold else standing
    if confidence >= threshold:
        return standing
    return "refused", {None: None, "missed_refusal": "true_refusal"}.get(verdict, "false_refusal")


def recount(runs, threshold, formula):
    judged = [(set(would_be(threshold, *run[:3])), run[3]) for run in runs]
    items = [item for kinds, item in judged if kinds & set(formula.denominator)]
    repeats = sum(n - 1 for item, n in Counter(items).items() if item)
    return Rate.of(sum(bool(k & set(formula.numerator)) for k, _ in judged), len(items), repeats)


@given(st.lists(RUNS, max_size=25))
def test_the_curve_equals_a_recount_at_every_threshold(runs):
    scored = []
    for (confidence, standing, draft, golden), number in Counter(runs).items():
        sent, held = standings(*standing)
        if standing[0] != "answered" and draft != "no draft":
            sent = ("answered", draft)
        scored.append(Scored(confidence, sent, held, golden, number))
    for point in points_at(scored, [*every_threshold(scored), 0.7]):
        expected = {name: recount(runs, point.threshold, f) for name, f in FORMULAS.items()}
        assert {name: getattr(point, name) for name in FORMULAS} == expected


def answers(confidence, verdict, number):
    return Scored(confidence, *standings("answered", verdict), runs=number)


@pytest.mark.parametrize(("right", "lowest"), [(72, None), (73, 0.8)])
def test_a_threshold_is_recommended_by_the_lower_end_of_its_interval(right, lowest):
    scored = [answers(0.4, "wrong_answer", 2), answers(0.8, "correct_answer", right)]
    assert lowest_reaching(scored, 0.95) == lowest


def test_a_recommendation_rests_on_ungraded_answers_only_when_told_to():
    scored = [answers(0.8, "ungraded_answer", 100)]
    assert lowest_reaching(scored, 0.9) is None
    assert lowest_reaching(scored, 0.9, allow_ungraded=True) == 0


def test_thinning_keeps_both_ends():
    assert downsample(range(101), 3) == [0, 50, 100]


def verdicts_at(api, at):
    (point,) = ok(api.get("/metrics/thresholds", at=at))["points"]
    return {name: n for name, n in point["verdicts"].items() if n}


def test_a_draft_is_graded_and_a_refusal_without_one_stays(api):
    api.add_items(item("g", answers=["yes"]), item("u", "Who wins?", False))
    api.add_runs(
        refusal("good draft", confidence=0.4, draft="Yes, you can."),
        refusal("bad draft", confidence=0.3, draft="No."),
        refusal("guess", "Who wins?", confidence=0.2, draft="Blue."),
        refusal("no draft", confidence=0.9, metadata={"draft": "Yes."}),
        answer("sent", confidence=0.6),
        answer("no confidence"),
    )
    assert verdicts_at(api, 0.6) == {"true_refusal": 1, "false_refusal": 3, "correct_answer": 1}
    assert verdicts_at(api, 0.61) == {"true_refusal": 1, "false_refusal": 4}
    lowest = {"false_refusal": 1, "missed_refusal": 1, "correct_answer": 2, "wrong_answer": 1}
    assert verdicts_at(api, 0) == lowest
    found = ok(api.get("/metrics/thresholds"))
    assert [p["threshold"] for p in found["points"]] == [0, 0.2, 0.3, 0.4, 0.6, 0.9, 1]
    api.label("good draft", "true_refusal")
    assert verdicts_at(api, 0) == lowest | {"missed_refusal": 2, "correct_answer": 1}


def test_the_route_and_the_screen_recommend_the_same_threshold(api):
    api.add_items(*(item(f"g{n}", f"Q{n}?", answers=["yes"]) for n in range(30)))
    api.add_runs(*(answer(f"r{n}", f"Q{n}?", confidence=0.8) for n in range(20)))
    api.add_runs(*(answer(f"r{n}", f"Q{n}?", "No.", confidence=0.3) for n in range(20, 30)))
    assert ok(api.get("/metrics/thresholds", precision=0.8))["recommended"]["threshold"] == 0.8
    shown = visible_text(api.page("/compare/thresholds", percent=80))
    assert "Refuse under 0.8 for 80% answer precision" in shown
    assert "10 answers and drafts would be refused" in shown


def test_no_confidence_gives_no_points_and_a_bad_threshold_is_refused(api):
    assert ok(api.get("/metrics/thresholds")) == {"points": [], "recommended": None}
    assert "No run here has a confidence" in api.page("/compare/thresholds")
    for at in ("nan", "1.5", "high"):
        assert len(problems(api.get("/metrics/thresholds", at=at))) == 1
        assert api.http.get("/compare/thresholds", params={"at": at}).status_code == 422


def add_drafts(api):
    api.add_items(item("g", answers=["yes"]), item("u", "Who wins?", False))
    api.add_runs(
        refusal("good", confidence=0.6, draft="Yes, you can."),
        refusal("bad", confidence=0.7, draft="No."),
        refusal("guess", "Who wins?", confidence=0.2, draft="Blue."),
        refusal("unjudged", "Why?", confidence=0.8, draft="So."),
        answer("shy", confidence=0.4),
        answer("sure", confidence=0.5),
        answer("no-confidence"),
    )


def test_each_rate_links_to_the_runs_that_it_counts(api, monkeypatch):
    add_drafts(api)
    monkeypatch.setattr("demur.pages.thresholds._RUNS_A_PAGE", 4)

    def listed(address):
        shown = html.unescape(api.page(address))
        onward = re.findall(r'href="([^"]*cursor=[^"]*)">Older', shown)
        return re.findall(r'href="/runs/([^"?]+)', shown) + (listed(*onward) if onward else [])

    screen = html.unescape(api.page("/compare/thresholds", at=0.5))
    links = re.findall(r'href="(/compare/thresholds/runs[^"]*rate=(\w+))"', screen)
    behind = {rate: sorted(listed(address)) for address, rate in links}
    (point,) = ok(api.get("/metrics/thresholds", at=0.5))["points"]
    assert behind["answer_precision"] == ["bad", "good", "sure"]
    assert behind["refusal_accuracy"] == ["guess", "shy"]
    assert len(behind) == 7
    assert all(len(found) == point[rate]["denominator"] for rate, found in behind.items())
    assert api.http.get("/compare/thresholds/runs", params={"rate": "luck"}).status_code == 422


def test_the_curve_outlives_the_text_of_its_drafts(api, store):
    add_drafts(api)
    before = ok(api.get("/metrics/thresholds"))
    with store.project().write() as tx:
        drop_text(tx, tx.values(sa.select(runs.c.id)), now())
    assert api.run("good")["draft"] is None
    assert ok(api.get("/metrics/thresholds")) == before


@pytest.mark.parametrize(("ungraded", "lowest"), [(2, 0), (20, None)])
def test_a_recommendation_holds_even_if_every_ungraded_answer_is_wrong(ungraded, lowest):
    scored = [answers(0.9, "correct_answer", 200), answers(0.9, "ungraded_answer", ungraded)]
    assert lowest_reaching(scored, 0.95) == lowest
