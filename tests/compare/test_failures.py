"""Versions that look better only because something broke, or went ungraded."""

import re
import shlex

import pytest

from demur.settings import TEMPLATES
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough

# What a version does with a question whose reference is 2019.
DOES = {
    "right": lambda *run, **more: answer(*run, "2019", **more),
    "wrong": lambda *run, **more: answer(*run, "1850", **more),
    "vague": lambda *run, **more: answer(*run, "It was around the time of the merger.", **more),
    "false": refusal,
    "miss": lambda *run, **more: refusal(*run, context=[], **more),
    "crash": lambda *run, **more: refusal(*run, **more | {"outcome": "error"}),
}


def post(api, before, after, paired=True, unanswerable=0):
    """Unpaired, each version has questions of its own. v1 answers the unanswerable; v2 refuses."""
    for version, mix in (("v1", before), ("v2", after)):
        deeds = [deed for deed, times in mix.items() for _ in range(times)]
        fair, own = len(deeds), "" if paired else version
        deeds += ["right" if version == "v1" else "miss"] * unanswerable
        asked = [f"When was shop {own}{n} opened?" for n in range(len(deeds))]
        api.add_items(
            *(
                item(f"{own}{n}", question, n < fair, answers=["2019"] if n < fair else [])
                for n, question in enumerate(asked)
            )
        )
        api.add_runs(
            *(
                DOES[deed](f"{version}/{n}", asked[n], prompt_version=version, eval_id=version)
                for n, deed in enumerate(deeds)
            )
        )
        for n in (n for n, deed in enumerate(deeds) if deed == "vague"):
            api.label(f"{version}/{n}", "ungraded_answer")
    return ok(api.get("/compare", by="prompt_version", a="v1", b="v2"))


def passes_baseline(api):
    return ok(api.get("/check", baseline="v1"))["passed"]


@pytest.mark.parametrize(
    ("before", "after", "flips"),
    [
        ("right", "miss", (0, 1)),
        ("miss", "right", (1, 0)),
        ("false", "miss", (0, 0)),
        ("wrong", "miss", (0, 0)),
        ("wrong", "vague", (0, 0)),
        ("right", "vague", (0, 1)),
        ("vague", "miss", (0, 1)),
        ("false", "vague", (1, 0)),
    ],
)
@pytest.mark.parametrize("kind", ["sqlite"])
def test_what_counts_as_a_flip(api, before, after, flips):
    found = post(api, {before: 1}, {after: 1})
    assert (found["paired"]["improved"], found["paired"]["regressed"]) == flips
    assert len(found["flips"]) == sum(flips)


def test_reviewing_one_sides_ungraded_answers_does_not_make_the_other_regress(api):
    post(api, {"vague": 8}, {"vague": 8})
    for n in range(8):
        api.label(f"v1/{n}", "correct_answer")
    assert passes_baseline(api)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(
    "working", [{"right": 30, "false": 5, "wrong": 5}, {"right": 3, "wrong": 37}, {"vague": 40}]
)
def test_a_dead_retriever_is_worse_whatever_it_now_refuses_rightly(api, working, paired):
    found = post(api, working, {"miss": 40}, paired, unanswerable=40)
    assert found["conclusion"] == "worse"
    assert "retrieval misses rose from 0 of 40 fair questions to 40 of 40" in found["sentence"]
    assert found["rates"]["unanswered_rate"]["b"]["value"] == 1
    assert not passes_baseline(api)


def test_the_example_on_the_ci_page_fails_a_dead_retriever_with_no_baseline_too(api):
    post(api, {"right": 60}, {"miss": 60})
    page = (TEMPLATES.parent / "docs/evals.md").read_text().partition("## CI gate")[2]
    example = " ".join(shlex.split(page.split("```")[1]))
    limits = {name.replace("-", "_"): n for name, n in re.findall(r"--(m\S+) ([\d.]+)", example)}
    found = ok(api.get("/check", **limits))
    assert [each["name"] for each in found["results"] if not each["passed"]] == ["Unanswered"]
    assert found["warnings"][0].startswith("Retrieval is failing: 60 of 60")


@pytest.mark.parametrize("paired", [True, False])
def test_false_refusals_that_became_retrieval_misses_are_no_gain(api, paired):
    found = post(api, {"right": 60, "false": 30}, {"right": 60, "miss": 30}, paired)
    assert found["conclusion"] in ("too_few", "no_clear_difference")
    for name in ("refusal_accuracy", "false_refusal_rate", "answer_recall"):
        rate = found["rates"][name]
        assert (rate["better"], rate["from_retrieval_misses"]) == (None, True)
    assert "only from retrieval misses" in api.page("/compare")


@pytest.mark.parametrize("paired", [True, False])
def test_mending_retrieval_is_better_though_refusal_accuracy_falls(api, paired):
    found = post(api, {"miss": 50}, {"right": 40, "false": 10}, paired)
    assert found["conclusion"] == "better"


@pytest.mark.parametrize("paired", [True, False])
@sqlite_unless_thorough
def test_wrong_answers_that_became_ungraded_are_no_gain(api, paired):
    found = post(api, {"right": 30, "wrong": 30}, {"right": 30, "vague": 30}, paired)
    assert found["conclusion"] in ("too_few", "no_clear_difference")
    assert "50% to 100% 30 to 60 of 60 No clear change" in visible_text(api.page("/compare"))
    floors = [ok(api.get("/check", min_answer_precision=floor)) for floor in (0.5, 0.51)]
    assert [each["passed"] for each in floors] == [True, False]
    assert floors[0]["results"][0]["found"].startswith("50% to 100% (30 to 60 of 60, likely ")


def test_a_few_ungraded_answers_do_not_hide_a_fall_in_precision(api):
    found = post(api, {"right": 58, "vague": 2}, {"right": 30, "wrong": 28, "vague": 2}, False)
    assert found["conclusion"] == "worse"


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(
    ("after", "conclusion"),
    [
        ({"right": 40, "crash": 20}, "mixed"),
        ({"right": 20, "crash": 40}, "worse"),
        ({"crash": 60}, "worse"),
        ({"right": 59, "crash": 1}, "better"),
    ],
)
@sqlite_unless_thorough
def test_a_version_that_crashes_on_many_more_items_is_never_better(api, after, conclusion, paired):
    found = post(api, {"false": 30, "right": 30}, after, paired)
    assert found["conclusion"] == conclusion
    assert passes_baseline(api) == (conclusion == "better")
    clause = f"errors rose from 0 of 60 runs to {after['crash']} of 60"
    assert (clause in found["sentence"]) == (conclusion != "better")


def test_crashes_alone_are_worse_and_their_end_is_better(api):
    assert post(api, {"right": 60}, {"right": 45, "crash": 15})["conclusion"] == "worse"
    assert ok(api.get("/compare", by="prompt_version", a="v2", b="v1"))["conclusion"] == "better"
