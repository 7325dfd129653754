import html
import json
import re
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from demur.privacy.text_removal import drop_text
from demur.review.golden_links import link
from demur.storage.tables import Topic, findings, runs
from demur.storage.tables.judge import suggestions
from tests.exports.test_export import lines, restore
from tests.support.api import answer, item, ok, refusal
from tests.support.recount import assert_consistent
from tests.support.wiping import wipe

THEN = datetime(2026, 3, 1, tzinfo=UTC)
COUNTS = ("accepted", "duplicates", "golden_items", "draws", "labels", "updates")


def counts(reply):
    return {name: n for name in COUNTS if (n := ok(reply)[name])}


def drop_all_text(store):
    with store.project().write() as tx:
        drop_text(tx, tx.values(sa.select(runs.c.id)), THEN)


def assess(api, store):
    """An opinion, a reviewed finding, feedback and a test's result, on the only run."""
    with store.project().write() as tx:
        its = {"project_id": tx.project.id, "run_id": tx.value(sa.select(runs.c.id))}
        said = {"opinion": "false_refusal", "reason": "A wombat", "given_at": THEN}
        asked = {"model": "m", "subject": "refusal", "state": "given", "revision": 1}
        tx.session.execute(sa.insert(suggestions).values(its | asked | said))
        found = {"kind": "unsupported_answer", "cause": "c", "evidence": "A wombat", "advice": ""}
        seen = {"review": "dismissed", "reviewed_by": "ann", "created_at": THEN}
        tx.session.execute(sa.insert(findings).values(its | found | seen))
    ok(api.post("/runs/r/feedback", {"rating": "down", "comment": "A wombat"}))
    ok(api.post("/runs/r/result", {"name": "t", "passed": False, "detail": "A wombat"}))


@pytest.mark.parametrize("is_older_export", [False, True])
def test_a_redacted_project_restores_with_its_verdicts(api, store, is_older_export):
    patterns = [] if is_older_export else [r"ACME-\d+"]
    ok(api.patch("/settings", {"redact": ["email"], "redact_patterns": patterns}))
    api.add_items(item("g", evidence=["help@example.com ACME-1"]))
    api.add_runs(refusal("r", context="Write to help@example.com ACME-1"))
    every = lines(api)
    if is_older_export:
        del every[-1]["redaction"]
    wipe(store)
    ok(restore(api, every))
    assert api.verdict("r") == "false_refusal"
    api.add_items(item("g", evidence=["help@example.com ACME-1"], tags=["edited"]))
    assert api.verdict("r") == "false_refusal"
    assert_consistent(store)


@pytest.mark.parametrize("is_dropped", [False, True])
def test_opinions_reviews_and_feedback_are_restored(api, store, is_dropped):
    api.add_runs(refusal("r"))
    assess(api, store)
    if is_dropped:
        drop_all_text(store)
    every = lines(api)
    assert {"opinions", "findings", "feedback", "results"} <= every[-1].keys()
    assert ("wombat" in json.dumps(every)) != is_dropped
    wipe(store)
    assert counts(restore(api, every, dry_run=True)) == {"accepted": 1}
    assert api.ids() == []
    assert counts(restore(api, every)) == {"accepted": 1}
    assert lines(api) == every
    assert counts(restore(api, every)) == {"duplicates": 1}


def test_a_newer_export_adds_what_it_has_and_its_dry_run_says_so(api, store):
    api.add_runs(refusal("r"))
    retracted = api.label("r", "false_refusal")
    older = lines(api)
    ok(api.delete(f"/labels/{retracted['id']}"))
    api.label(api.lease(), "true_refusal")
    api.add_items(item("g", "Is gold accepted?"))
    with store.project().write() as tx:
        link(tx, "r", "main", "g")
    assess(api, store)
    newer = lines(api)
    wipe(store)
    ok(restore(api, older))
    expected = {"duplicates": 1, "golden_items": 1, "draws": 1, "labels": 1, "updates": 6}
    assert counts(restore(api, newer, dry_run=True)) == expected
    assert counts(restore(api, newer)) == expected
    assert counts(restore(api, older)) == {"duplicates": 1}
    assert lines(api) == newer


def test_a_run_is_a_duplicate_whichever_side_dropped_its_text(api, store):
    api.add_runs(refusal("r"))
    plain = lines(api)
    assess(api, store)
    assessed = lines(api)
    drop_all_text(store)
    dropped = lines(api)
    wipe(store)
    ok(restore(api, plain))
    assert counts(restore(api, dropped, dry_run=True))["duplicates"] == 1
    drop_all_text(store)
    ok(restore(api, assessed))
    assert lines(api) == dropped


def test_a_remembered_wording_still_grades_its_twins_after_a_restore(api, store):
    api.add_items(item("g", "Is gold accepted?", False))
    api.add_runs(refusal("twin"), refusal("linked"))
    with store.project().write() as tx:
        link(tx, "linked", "main", "g", remember=True)
    every = lines(api)
    wipe(store)
    ok(restore(api, every))
    assert api.verdict("twin") == "true_refusal"


def test_the_overview_s_jsonl_holds_evals_as_well_as_live_runs(api):
    api.add_runs(refusal("live"), answer("tested", eval_id="e"))
    [address] = re.findall(r'href="([^"]*/export/runs\?format=jsonl[^"]*)', api.page("/"))
    every = map(json.loads, api.http.get(html.unescape(address)).text.splitlines())
    assert [line["posted"]["id"] for line in every if "posted" in line] == ["live", "tested"]


def add_topic(store, *run_ids, **fields):
    with store.project().write() as tx:
        tx.session.add(topic := Topic(project_id=tx.project.id, edited_at=THEN, **fields))
        tx.session.flush()
        theirs = runs.c.external_id.in_(run_ids)
        tx.session.execute(sa.update(runs).where(theirs).values(topic_id=topic.id))
        return topic.id


def test_edited_topics_are_restored_once_with_their_runs(api, store, monkeypatch):
    monkeypatch.setattr("demur.exports.scope._ROWS_AT_ONCE", 1)
    api.add_runs(refusal("a"), refusal("b"), refusal("c"))
    add_topic(store, "a", "b", title="Gold", status="fixed", fixed_at=THEN)
    add_topic(store, cause_digest="0" * 32, status="ignored")
    every = lines(api)
    assert [line["run_ids"] for line in lines(api, of="topic")] == [["a"], ["b"], []]
    wipe(store)
    for line in every:
        ok(restore(api, [line]))
    assert counts(restore(api, every)) == {"duplicates": 3}
    assert lines(api) == every


def test_a_draw_from_a_topic_does_not_stand_for_whichever_topic_has_its_id_here(api, store):
    api.add_runs(refusal("a"), refusal("b"))
    api.label(api.lease(topic=add_topic(store, "a", "b")), "true_refusal")
    every = lines(api)
    wipe(store)
    ok(restore(api, every))
    assert lines(api, of="draw")[0]["filters"]["topic"] == ["(not restored)"]
    assert api.metrics()["estimates"]["refusal_accuracy"] is None


def test_erasure_takes_a_topic_s_words_where_they_are_the_user_s(api, store):
    api.add_runs(*(refusal(n, "My wombat?", user_id="u") for n in "ab"), refusal("c"))
    add_topic(store, "a", title="Wombats", note="About a wombat")
    add_topic(store, "b", "c", title="My wombat?", note="Kept")
    ok(api.post("/erasures", {"user_id": "u"}))
    with store.read() as session:
        left = session.execute(sa.select(Topic.title, Topic.note).order_by(Topic.id)).all()
    assert left == [(None, None), (None, "Kept")]


def test_a_run_whose_trace_url_was_redacted_can_be_restored(api, store):
    ok(api.patch("/settings", {"redact_patterns": [r"https://\S+"]}))
    api.add_runs(refusal("r", trace_url="https://traces.example.com/1"))
    every = lines(api)
    wipe(store)
    assert counts(restore(api, every)) == {"accepted": 1}
