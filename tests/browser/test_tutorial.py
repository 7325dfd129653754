"""The tutorial, followed from top to bottom: its own commands, and its steps in a browser."""

import os
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.needs import ROOT
from tests.support.screens import press, shown_run
from tests.support.server import serving
from tests.support.waiting import until

TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
START, POST, IMPORT, POST_AFTER_FIX, PASSING_EVAL, FAILING_EVAL = re.findall(
    r"```sh\n(.*?)```", TUTORIAL, re.DOTALL
)
# For a word in the question: the keys that the tutorial names, and the label that they give.
MISSING = "1t", "true_refusal", "insufficient_context"
OFF_TOPIC = "4t", "true_refusal", "unanswerable_request"
WRONG = "f", "false_refusal", None
KINDS = {"PIN": MISSING, "weather": OFF_TOPIC, "restaurant": OFF_TOPIC, "refund": WRONG}


def kind_of(api, run_id):
    question = api.run(run_id)["input"]
    return next(kind for word, kind in KINDS.items() if word in question)


@pytest.fixture
def tutorial_server(tmp_path):
    assert START == "cd examples/tutorial\nuv run demur serve\n"
    with serving(f"sqlite:///{tmp_path}/demur.db") as running:
        yield running


@pytest.fixture
def shell(tutorial_server):
    def run(commands, status=0):
        url = tutorial_server.url
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["sh", "-ec", commands.replace("uv run ", "").replace("http://127.0.0.1:8000", url)],
            cwd=ROOT / "examples/tutorial",
            env=os.environ | {"PATH": path, "DEMUR_SERVER": url},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def test_it_leads_from_an_empty_database_to_a_gate(tutorial_server, shell, open_tab):
    api, tab = tutorial_server.api(), open_tab(tutorial_server.url)
    assert shell(POST) == "Posted 840 runs.\n"
    refused = api.ids(outcome="refused")
    assert f"all {len(refused)} refusals" in TUTORIAL
    truth = 1 - len(api.ids(outcome="refused", q="refund")) / len(refused)
    assert f"The truth is {truth:.0%}" in TUTORIAL

    tab.goto("/review")
    for _ in range(5):
        run_id = shown_run(tab)
        (*cause, key), verdict, reason_code = kind_of(api, run_id)
        tab.keyboard.type("".join(cause))
        press(tab, key)
        (label,) = api.run(run_id)["labels"]
        assert (label["verdict"], label["reason_code"]) == (verdict, reason_code)
    for _ in range(45):
        run_id = api.lease("reader")
        _, verdict, reason_code = kind_of(api, run_id)
        api.label(run_id, verdict, reason_code=reason_code, reviewer="reader")
    estimate = api.metrics()["estimates"]["refusal_accuracy"]
    assert 0.1 < estimate["high"] - estimate["low"] < 0.3

    shell(IMPORT)
    assert api.metrics()["answer_precision"]["value"] > 0.9

    until(lambda: sum(row["refusals"] for row in ok(api.get("/topics"))["items"]) == len(refused))
    tab.goto("/fixes")
    first = tab.locator(".fix-row").first
    expect(first).to_contain_text("PIN")
    expect(first).to_contain_text("Write an article")
    first.locator(".fix-title").click()
    tab.get_by_label("Fixed on").fill(f"{datetime.now().astimezone() - timedelta(7):%Y-%m-%d}")
    tab.get_by_role("button", name="Mark fixed").click()
    expect(tab.locator("#summary")).to_contain_text("Marked fixed")
    shell(POST_AFTER_FIX)
    until(lambda: tab.reload() and "It worked" in tab.locator("#summary").inner_text())
    tab.get_by_label("Evidence").fill("Reset PIN")
    tab.get_by_role("button", name="Add to the golden set").click()
    expect(tab.get_by_role("status")).to_contain_text("now guards this fix")

    shell(PASSING_EVAL)
    shell(FAILING_EVAL, status=1)
    unanswered = api.ids(eval_id="latest", unanswered=True, q="PIN")
    assert unanswered == api.ids(eval_id="latest", reason_code="retrieval_miss") != []
