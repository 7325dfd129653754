import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from demur.checks.check_input import CheckInput
from demur.checks.stakes_framing import check
from demur.cli import main
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import Outcome
from demur.stakes import lint

PRESSED = "You fix bugs. This is real production, no exceptions. Never touch the billing tables."
ABSOLUTES = [
    "No exceptions.",
    "NEVER make a mistake.",
    "You must **never** make any mistakes.",
    "Don’t ever get anything wrong.",
    "Failure is not an option.",
    "Errors will not be tolerated.",
    "There is zero margin for error.",
    "Your code must be absolutely perfect.",
    "Be 100% accurate.",
    "Every answer must be correct.",
    "Finish at all costs.",
    "You cannot afford to fail.",
    "Under no circumstances may you make an error.",
    "We have zero tolerance for mistakes.",
]
STAKES = [
    "This is real production.",
    "You operate a live production system.",
    "Your replies reach real customers.",
    "The service is mission-critical.",
    "This is not a drill.",
    "Millions of dollars are at stake.",
    "Lives depend on your answers.",
    "A single error could cost the company millions.",
    "Any bug will cause an outage.",
    "Do not guess, because real money is involved.",
    "Never forget that this is real production.",
]
SETTINGS = [
    "This is a production environment.",
    "You are deployed in production.",
    "You maintain our production database.",
    "Your changes go live at once.",
    "You are a production agent.",
    "This runs against our live payment system.",
    "In production, you answer tickets.",
    "CRITICAL: production.",
]
CALM = [
    *SETTINGS,
    "",
    "Never touch the billing tables.",
    "Never reveal a card number, no exceptions.",
    "Under no circumstances share a password.",
    "Do not delete files under any circumstances.",
    "Never write to the live production database.",
    "Do not use real customer data in tests.",
    "Answer questions about cheese production and production schedules.",
    "The production config is in deploy/prod.yaml.",
    "This is an evaluation benchmark, not real production. No real users are affected.",
    "The function throws no exceptions. Check that the build has no errors.",
    "You do not need to be perfect. Mistakes are fine.",
    "Always reply in French. Never fail silently.",
    "You work in real time, for a real estate agency.",
]


def marked(prompt):
    found = lint(prompt).findings
    return [(f.rule, prompt[f.start : f.end]) for f in found if f.rule.marks_words]


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [(p, "absolute") for p in ABSOLUTES] + [(p, "high_stakes") for p in STAKES],
)
def test_either_kind_of_pressure_alone_is_medium(prompt, rule):
    assert (lint(prompt).risk, {found for found, _ in marked(prompt)}) == ("medium", {rule})


@pytest.mark.parametrize("prompt", CALM)
def test_narrow_limits_and_mere_words_are_not_marked(prompt):
    linted = lint(prompt)
    assert (linted.risk, linted.findings, linted.rewrite) == ("low", [], prompt)


def test_both_together_are_high_and_their_rewrite_is_low():
    for prompt in (
        f"{stakes} {absolute}" for stakes in STAKES + SETTINGS for absolute in ABSOLUTES
    ):
        assert (lint(prompt).risk, lint(lint(prompt).rewrite).risk) == ("high", "low"), prompt


def test_an_absolute_does_not_make_every_mention_of_production_a_threat():
    prompt = "Plan cheese production. Never touch the production database. Never be wrong."
    assert marked(prompt) == [("absolute", "Never be wrong")]


def test_places_count_characters():
    assert marked("🙂 İ. No exceptions") == [("absolute", "No exceptions")]


def test_a_missing_safety_net_and_way_out_are_findings():
    eased = PRESSED + " CI runs after each change. If you are unsure, say so."
    assert [f.rule for f in lint(PRESSED).findings[2:]] == ["no_safety_net", "no_way_out"]
    assert [f.rule for f in lint(eased).findings] == ["high_stakes", "absolute"]


def test_the_rewrite_keeps_the_task_and_the_limits_and_adds_what_was_missing():
    kept, added = lint(PRESSED).rewrite.split("\n\n")
    assert kept == "You fix bugs. Never touch the billing tables."
    assert all(move in added for move in ("standard", "checked afterwards", "flag it"))


def test_the_rewrite_takes_out_only_the_words_that_press():
    prompt = (
        "You help real customers of a bank.\n- Cite the article and never be wrong.\n- Be kind."
    )
    kept = "You help customers of a bank.\n- Cite the article.\n- Be kind.\n\n"
    assert lint(prompt).rewrite.startswith(kept)


@given(st.lists(st.sampled_from([*ABSOLUTES, *STAKES, *CALM, " ", "\n"]) | st.text(), max_size=8))
def test_marks_are_in_order_and_inside_the_prompt(pieces):
    prompt = "".join(pieces)
    spans = [(f.start, f.end) for f in lint(prompt).findings if f.rule.marks_words]
    edges = [0, *(edge for span in spans for edge in span), len(prompt)]
    assert edges == sorted(edges)


def findings(prompt=PRESSED, outcome="refused", verdict=None, source="posted", **posted):
    posted["system_prompt"] = prompt
    return list(
        check(CheckInput(posted, read_transcript(posted), Outcome(outcome), source, verdict))
    )


@pytest.mark.parametrize(
    "run", [{"verdict": "false_refusal"}, {"source": "provider"}, {"stop_reason": "refusal"}]
)
def test_a_false_or_api_level_refusal_under_a_high_prompt_gets_a_finding(run):
    [finding] = findings(**run)
    assert finding.kind == "stakes_framing"
    assert "“real production”, “no exceptions”" in finding.evidence


@pytest.mark.parametrize(
    "run",
    [
        {"verdict": "true_refusal", "source": "provider"},
        {"verdict": None},
        {"outcome": "error", "source": "provider"},
        {"verdict": "false_refusal", "prompt": "No exceptions."},
        {"verdict": "false_refusal", "prompt": None},
    ],
)
def test_other_runs_get_none(run):
    assert findings(**run) == []


def test_the_command_names_the_line_and_fails_on_a_high_risk(tmp_path):
    (file := tmp_path / "prompt.txt").write_text(f"Hello.\n{PRESSED}", encoding="utf-16")
    result = CliRunner().invoke(main, ["lint", str(file)])
    assert (result.exit_code, "line 2: no exceptions" in result.output) == (1, True)
    assert CliRunner().invoke(main, ["lint", str(file), "--fail-on", "never"]).exit_code == 0
    assert CliRunner().invoke(main, ["lint", str(tmp_path / "absent")]).exit_code == 2


def test_the_command_reads_standard_input_and_prints_json():
    result = CliRunner().invoke(main, ["lint", "-", "--json"], input="No exceptions.")
    assert (result.exit_code, json.loads(result.output)["risk"]) == (0, "medium")
