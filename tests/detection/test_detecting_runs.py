"""Detection from the post to the page, on each database."""

import json
import re

import pytest

from demur.formats.json_records import Record
from demur.runs import redetection
from demur.runs.ingest import ingest
from demur.runs.lookup import find_run
from demur.settings import Settings
from demur.storage import jobs
from demur.storage.store import Store
from tests.support.api import item, ok, problems, refusal
from tests.support.html import visible_text
from tests.support.needs import ROOT

DESK = "That one is for the front desk."


def run(run_id, output=None, **fields):
    return {"id": run_id, "input": "Can I pay in gold?", "output": output, **fields}


def standing(api, run_id):
    found = api.run(run_id)
    return found["outcome"], found["outcome_source"]


def teach(api, *phrases):
    ok(api.patch("/settings", {"refusal_phrases": list(phrases)}))


def redetect(api):
    return ok(api.post("/detection/redetect", params={"wait": True}))


def test_a_raw_reply_gives_the_text_the_model_and_a_graded_refusal(api):
    said = "The docs don't say <b>anything</b>."
    response = {"model": "m-1", "choices": [{"message": {"content": said}}]}
    api.add_items(item("g", answerable=False))
    api.add_runs(run("r", response=response))
    found = api.run("r")
    assert (found["output"], found["model"], found["response"]) == (said, "m-1", response)
    assert (found["outcome_source"], found["outcome_evidence"]) == ("text", said)
    assert (found["verdict"], found["reason_code"]) == ("true_refusal", "insufficient_context")
    assert api.ids(q="docs", model="m-1") == ["r"]
    assert f"Refused by its text Detected from “{said}”" in visible_text(api.page("/runs/r"))
    assert api.add_runs(run("r", response=response))["duplicates"] == 1


def test_what_is_posted_outranks_what_the_response_holds(api):
    response = {"model": "m-1", "choices": [{"message": {"content": "I can't help."}}]}
    api.add_runs(run("r", "Yes.", model="mine", response=response))
    found = api.run("r")
    assert (found["output"], found["model"], found["outcome"]) == ("Yes.", "mine", "answered")


def test_a_posted_refusal_gets_a_reason_code_unless_it_has_one(api):
    api.add_runs(
        refusal("by reason", reason="The articles contradict each other"),
        refusal("by output", output="That is outside my remit."),
        refusal("own", reason="The articles contradict each other", reason_code="other"),
        refusal("silent"),
    )
    codes = [api.run(name)["reason_code"] for name in ("by reason", "by output", "own", "silent")]
    assert codes == ["contradictory_context", "unanswerable_request", "other", None]


def test_evidence_holds_nothing_that_was_redacted(api):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(run("r", "I can't share what kim@example.com ordered."))
    assert api.run("r")["outcome_evidence"] == "I can't share what [email] ordered."


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud800"])
def test_json_inside_a_string_cannot_bring_in_what_a_database_refuses(api, escape):
    output = f'{{"answer": "I cannot help {escape} there."}}'
    response = f'{{"model": "{escape}", "error": {{"message": "{escape}"}}}}'
    api.add_runs(run("a", output), run("b", response=response))
    assert (api.run("a")["outcome"], api.run("b")["model"]) == ("refused", None)


def test_a_new_phrase_applies_to_new_runs_and_to_old_ones_once_detected_again(api):
    api.add_items(item("g"))
    api.add_runs(run("old", DESK))
    teach(api, "for the FRONT desk")
    api.add_runs(run("new", DESK))
    assert api.ids(outcome="refused") == ["new"]
    assert redetect(api) == {"runs": 2, "waiting": 0}
    assert api.verdicts() == {"false_refusal": 2}
    teach(api)
    redetect(api)
    assert api.verdicts() == {"ungraded_answer": 2}


def test_detecting_again_overrides_no_posted_outcome_and_no_label(api):
    api.add_runs(run("posted", DESK, outcome="answered"), run("labelled", DESK))
    api.label("labelled", "correct_answer")
    teach(api, "front desk")
    redetect(api)
    assert standing(api, "posted") == ("answered", "posted")
    assert standing(api, "labelled") == ("answered", "reviewer")
    assert api.verdicts() == {"correct_answer": 1}


def test_queued_work_is_chunked_outlives_its_process_and_is_not_doubled(database, monkeypatch):
    monkeypatch.setattr(redetection, "_RUNS_PER_JOB", 2)
    first = Store.open(database)
    ingest(first.project(), [Record(run(name, DESK), 0) for name in "abc"], Settings())
    with first.project().write() as tx:
        tx.project.refusal_phrases = ["front desk"]
    for _ in range(2):
        redetection.redetect(first.project())
    first.close()

    second = Store.open(database)
    jobs.do_next(second, redetection.JOB_HANDLERS)
    with second.project().read() as tx:
        assert [find_run(tx, name).outcome for name in "abc"] == ["refused", "refused", "answered"]
        assert redetection.runs_waiting(tx) == 1
    second.close()


def test_corrections_list_only_detected_outcomes_that_a_label_changed(api):
    api.add_runs(run("missed", DESK), run("right", "I can't help."), refusal("posted"))
    api.label("missed", "false_refusal")
    api.label("right", "true_refusal")
    api.label("posted", "correct_answer")
    found = ok(api.get("/detection"))
    assert (found["reviewed"], found["corrected"]) == (2, 1)
    assert [(c["run_id"], c["detected"]) for c in found["corrections"]] == [("missed", "answered")]
    assert DESK in visible_text(api.page("/settings/detection"))


def test_the_page_saves_phrases_a_line_each_and_detects_again(api, store):
    api.add_runs(run("r", DESK))
    api.http.post("/settings/detection", data={"refusal_phrases": "front desk\r\n\r\n<i>no</i>"})
    assert ok(api.get("/settings"))["refusal_phrases"] == ["front desk", "<i>no</i>"]
    assert "<i>" not in api.page("/settings/detection")
    api.http.post("/settings/detection", data={"refusal_phrases": "front desk", "redetect": "true"})
    jobs.finish(store.project(), redetection.JOB_HANDLERS)
    assert standing(api, "r") == ("refused", "text")


def test_a_phrase_with_no_words_is_refused(api):
    (message,) = problems(api.patch("/settings", {"refusal_phrases": [" . "]}))
    assert "must have a letter or a digit" in message


def test_the_manuals_example_is_detected_as_it_says(api):
    manual = (ROOT / "docs/runs.md").read_text(encoding="utf-8").partition("## Detection")[2]
    posted, promised = map(json.loads, re.findall(r"```json\n(.*?)```", manual, re.DOTALL))
    api.add_runs(posted)
    found = api.run(posted["id"])
    assert {name: found[name] for name in promised} == promised
