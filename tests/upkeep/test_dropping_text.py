import json

import pytest
import sqlalchemy as sa

from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.storage.tables import runs
from tests.support.api import item, ok, refusal
from tests.support.history import WORD, figures, make_history, standings
from tests.support.kept import tables_holding
from tests.support.needs import sqlite_unless_thorough
from tests.support.recount import assert_consistent
from tests.support.spans import TRACE, llm, send
from tests.support.steps import blocked, continued


@pytest.fixture
def drop(store):
    def from_runs(*names):
        with store.project().write() as tx:
            chosen = runs.c.external_id.in_(names) if names else sa.true()
            return drop_text(tx, tx.values(sa.select(runs.c.id).where(chosen)), now())

    return from_runs


def test_the_words_leave_every_table_and_the_figures_stay_for_good(api, store, drop):
    make_history(api, store)
    before = figures(api), standings(api), ok(api.get("/findings/causes"))
    assert before[0]["/metrics"]["estimates"]
    assert before[2]["items"]
    assert tables_holding(store, WORD) >= {
        *("run", "run_body", "prompt", "span_batch", "finding", "label", "result", "suggestion")
    }

    assert (drop(), drop()) == (21, 0)

    assert tables_holding(store, WORD) == set()
    assert api.ids(q=WORD) == api.ids(q="win") == []
    assert (figures(api), standings(api), ok(api.get("/findings/causes"))) == before
    api.add_items(item("gold", answerable=False), item("new", f"Question 1 of {WORD}?"))
    ok(api.delete("/golden-sets/main/items/miss"))
    ok(api.post("/detection/redetect", params={"wait": True}))
    assert (figures(api), standings(api)) == before[:2]
    assert_consistent(store)
    for name in ("right", "by-id", "second", "gated", "missed", TRACE):
        assert "text was dropped" in api.page(f"/runs/{name}")
    assert "Text dropped" in api.page("/runs")


@sqlite_unless_thorough
def test_a_label_that_changes_the_outcome_meets_the_verdict_frozen_for_it(api, drop):
    api.add_items(item("gold", answers=["cards"], evidence=["we take"]))
    api.add_runs(refusal("r", output="Cards.", context=["Nothing of use."]))
    api.label("r", "wrong_answer", id="mistake")
    assert api.run("r")["golden"]["verdict"] == "correct_answer"
    drop()
    ok(api.delete("/labels/mistake"))
    run = api.run("r")
    assert (run["verdict"], run["reason_code"]) == ("true_refusal", "retrieval_miss")
    api.label("r", "correct_answer")
    assert api.run("r")["golden"] == run["golden"] | {"verdict": "correct_answer"}


@sqlite_unless_thorough
def test_the_queue_never_offers_a_run_with_no_text(api, drop):
    api.add_runs(refusal("held"))
    assert api.lease() == "held"
    api.add_runs(refusal("old"), refusal("new"))
    drop("held", "old")
    assert api.lease() == "new"
    api.label("new", "true_refusal")
    assert api.lease() is None


def test_posting_it_again_is_a_duplicate_and_brings_no_words_back(api, store, drop):
    api.add_runs(refusal("a", WORD))
    drop()
    assert ok(api.post("/runs", refusal("a", WORD)))["duplicates"] == 1
    assert tables_holding(store, WORD) == set()


@sqlite_unless_thorough
def test_what_arrives_late_for_a_run_brings_no_words_back(api, store, drop):
    send(api, llm(1))
    drop()
    send(api, llm(2, WORD, WORD))
    ok(api.post(f"/runs/{TRACE}/result", {"name": "suite", "passed": True, "detail": WORD}))
    assert tables_holding(store, WORD) == set()
    assert api.verdict(TRACE) == "correct_answer"


@pytest.mark.parametrize("link", [{"retry_of": "a"}, {"task_id": "t"}])
def test_a_later_attempt_keeps_its_finding_and_stops_quoting(api, drop, link):
    api.add_runs(blocked(id="a", task_id="t"), continued(id="b", **link))
    ok(api.post("/checks/recheck", params={"wait": True}))
    assert "/app" in str(api.run("b")["findings"])
    drop("a")
    (finding,) = api.run("b")["findings"]
    assert (finding["kind"], "/app" in str(finding)) == ("degraded_verification", False)


def test_a_run_with_no_text_can_still_be_deleted_and_erased(api, store, drop):
    api.add_items(item("gold"))
    api.add_runs(refusal("a"), refusal("b", user_id="u"), refusal("c", "Is silver taken?"))
    drop("a", "b")
    ok(api.delete("/runs/a"))
    assert ok(api.post("/erasures", {"user_id": "u"}))["runs"] == 1
    assert (api.ids(), api.ids(q="silver"), api.ids(q="gold")) == (["c"], ["c"], [])
    assert_consistent(store)


def test_an_erased_golden_item_takes_its_frozen_verdicts_with_it(api, store, drop):
    source = {"source_user_id": "u", "author": "x", "versions": [item("gold")]}
    line = {"demur": 1, "type": "golden_item", "golden_set": "main", "id": "gold", **source}
    ok(api.post("/restore", [line]))
    api.add_runs(refusal("r"))
    drop()
    assert api.verdict("r") == "false_refusal"
    assert ok(api.post("/erasures", {"user_id": "u"}))["golden_items"] == 1
    assert api.verdict("r") is None
    assert_consistent(store)


@sqlite_unless_thorough
def test_an_export_restores_runs_with_no_text_and_their_frozen_verdicts(api, store, drop):
    make_history(api, store)
    ok(api.delete("/runs/tested"))  # An export carries no test results.
    drop()
    ok(api.delete("/golden-sets/main"))
    api.add_items(item("gold", answerable=False), to="other")
    exported = api.get("/export/runs", format="jsonl").text
    assert WORD not in exported + api.get("/export/runs", format="csv").text
    lines = [json.loads(line) for line in exported.splitlines()]

    for accepted in (20, 0):
        assert ok(api.post("/restore", lines, params={"project": "b"}))["accepted"] == accepted

    assert api.metrics(project="b") == api.metrics()
    assert standings(api, project="b") == standings(api)
    assert api.get("/export/runs", format="jsonl", project="b").text == exported
    assert ok(api.get("/golden-sets", project="b")) == ok(api.get("/golden-sets"))
    assert_consistent(store, "b")
    api.add_items(item("gold"), project="b")
    assert standings(api, project="b") == standings(api)
