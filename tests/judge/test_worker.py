import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from demur.judge import enrolment, worker
from demur.judge.client import Judge
from demur.judge.enrolment import is_sampled
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.tables import findings, runs
from demur.storage.tables.judge import suggestions
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.judge import completion, raw, says, silence


def suggested(api, run_id):
    return [suggestion["verdict"] for suggestion in api.run(run_id)["suggestions"]]


def score(api, **filters):
    [only] = ok(api.get("/judge/scorecard", **filters))["models"]
    return only


def rows(store, table):
    with store.read() as session:
        return session.execute(sa.select(table)).all()


def refusals(count):
    return [refusal(f"r{n}", f"Question {n}?") for n in range(count)]


def test_with_no_url_there_is_no_task():
    assert worker.tasks(None, Settings(judge_model="small", judge_key="unused")) == {}


@pytest.mark.parametrize("kind", ["sqlite"])
def test_a_served_demur_asks_in_the_background(start_app, stand_in):
    asked = threading.Event()
    stand_in.replies(lambda handler: (says("true_refusal")(handler), asked.set()))
    start_app(judge_url=stand_in.url + "/", judge_model="small").add_runs(refusal("r"))
    assert asked.wait(60)
    assert stand_in.requests[0].path == "/v1/chat/completions"


def test_a_suggestion_is_in_no_rate(api, stand_in, work):
    api.add_runs(refusal("r"))
    before = api.metrics()
    stand_in.replies(says("false_refusal"))
    work()
    assert (suggested(api, "r"), api.verdict("r")) == (["false_refusal"], None)
    assert (api.metrics(), api.lease()) == (before, "r")


def test_a_full_queue_drops_answers_and_then_the_oldest_refusals(api, stand_in, work, monkeypatch):
    monkeypatch.setattr(enrolment, "_SHORTEST_QUEUE", 3)
    api.add_runs(*refusals(5), answer("newest", context="Returns take 30 days."))
    work(daily_budget=0)
    assert score(api)["waiting"] == 3
    stand_in.replies(says("true_refusal"))
    work()
    assert [bool(suggested(api, f"r{n}")) for n in range(5)] == [False, False, True, True, True]


def test_the_queue_holds_a_week_of_the_budget(api, stand_in, work, monkeypatch):
    monkeypatch.setattr(enrolment, "_SHORTEST_QUEUE", 3)
    api.add_runs(*refusals(9))
    stand_in.replies(says("true_refusal"))
    work(daily_budget=1)
    assert (score(api)["refusals"], score(api)["waiting"]) == (1, 6)


def test_runs_with_nothing_to_ask_cost_no_call(api, stand_in, work):
    api.add_items(item("g", "Known?"))
    api.add_runs(
        refusal("golden", "Known?"),
        refusal("labelled"),
        refusal("superseded"),
        answer("no context", retry_of="superseded", metadata={"context": "not the field"}),
        {"id": "error", "input": "Hello?", "outcome": "error"},
    )
    work(daily_budget=0)
    api.label("labelled", "true_refusal")
    stand_in.replies(says("true_refusal"))
    work()
    assert (stand_in.requests, ok(api.get("/judge/scorecard"))["models"]) == ([], [])


def test_an_unsupported_answer_is_one_finding_however_many_models_say_so(
    api, store, stand_in, work
):
    api.add_runs(answer("good", context="Gold is fine."), answer("bad", context="Cards only."))
    stand_in.replies(says("unsupported", "Gold is not named."), says("supported"))
    work()
    stand_in.replies(says("unsupported"), says("supported"))
    work(model="large")
    [finding] = rows(store, findings)
    assert finding.kind == "unsupported_answer"
    assert finding.evidence == "The judge small says: Gold is not named."
    assert (suggested(api, "bad"), api.verdicts()) == ([], {})
    with store.write() as session:
        session.execute(sa.update(findings).values(review="confirmed"))
    for model in ok(api.get("/judge/scorecard"))["models"]:
        assert (model["answers"], model["findings_confirmed"]["numerator"]) == (2, 1)


def test_a_malformed_reply_is_an_error_until_an_admin_asks_again(api, stand_in, work, wait):
    api.add_runs(*refusals(2))
    stand_in.replies(completion("I think true_refusal."), says("true_refusal"))
    work()
    wait(hours=1)
    work()
    assert (suggested(api, "r1"), suggested(api, "r0")) == ([], ["true_refusal"])
    assert score(api)["errors"] == {"The reply was not a verdict with a reason.": 1}
    assert ok(api.post("/judge/retry")) == {"runs": 1}
    work()
    assert (suggested(api, "r1"), score(api)["failed"]) == (["true_refusal"], 0)


def test_a_rate_limit_pauses_every_call_for_as_long_as_it_asks(api, stand_in, work, wait):
    api.add_runs(*refusals(2))
    stand_in.replies(raw(status=429, Retry_After="3000"), says("true_refusal"))
    work()
    wait(seconds=2000)
    work()
    assert len(stand_in.requests) == 1
    wait(seconds=1000)
    work()
    assert score(api)["refusals"] == 2


def test_an_outage_is_shown_and_loses_no_run(api, stand_in, work, wait):
    api.add_runs(refusal("r"))
    for _ in range(4):
        wait(hours=1)
        work()
    assert "Could not connect" in visible_text(api.page("/review/quality"))
    stand_in.replies(says("true_refusal"))
    wait(hours=1)
    work()
    assert suggested(api, "r") == ["true_refusal"]
    assert ok(api.get("/judge/scorecard"))["judge"]["last_error"] is None


def test_a_run_that_keeps_failing_is_given_up_and_blocks_no_other(api, stand_in, work, wait):
    api.add_runs(*refusals(2))
    stand_in.replies(raw(status=500), raw(status=500), silence, says("true_refusal"))
    for timeout in (30, 30, 0.5, 30):
        work(timeout=timeout)
        wait(hours=1)
    assert (suggested(api, "r0"), score(api)["failed"]) == (["true_refusal"], 1)


def test_a_run_that_is_too_long_is_not_sent(api, stand_in, work):
    api.add_runs(answer("a", context="word " * 100))
    stand_in.replies(says("unsupported"))
    work(max_characters=400)
    assert (stand_in.requests, score(api)["failed"]) == ([], 1)


def test_replicas_share_the_budget_and_ask_about_no_run_twice(api, stand_in, work, wait):
    api.add_runs(*refusals(6))
    stand_in.replies(says("true_refusal"))
    for expected in (4, 6):
        with ThreadPoolExecutor(3) as replicas:
            list(replicas.map(lambda _: work(daily_budget=4), range(3)))
        assert len(stand_in.requests) == score(api)["refusals"] == expected
        wait(days=1)


def test_a_claim_lapses_after_a_crash(api, stand_in, work, wait, monkeypatch):
    api.add_runs(refusal("r"))
    stand_in.replies(says("true_refusal"))
    with monkeypatch.context() as dying:
        dying.setattr(Judge, "ask", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            work(timeout=600)
    work()
    assert suggested(api, "r") == []
    wait(hours=1)
    work()
    assert suggested(api, "r") == ["true_refusal"]


def test_a_run_can_be_erased_during_its_call(api, store, stand_in, work):
    api.add_runs(answer("a", context="Cards only."))
    stand_in.replies(lambda handler: (ok(api.delete("/runs/a")), says("unsupported")(handler)))
    work()
    assert (api.ids(), rows(store, suggestions), rows(store, findings)) == ([], [], [])


def test_the_same_text_is_asked_once_until_its_runs_are_erased(api, stand_in, work):
    api.add_runs(refusal("a", user_id="u"), refusal("b", user_id="u"))
    stand_in.replies(says("true_refusal"), says("false_refusal"))
    work()
    assert suggested(api, "a") == suggested(api, "b") == ["true_refusal"]
    assert (score(api)["cached"], score(api)["prompt_tokens"]) == (1, 100)
    ok(api.post("/erasures", {"user_id": "u"}))
    api.add_runs(refusal("c"))
    work()
    assert suggested(api, "c") == ["false_refusal"]


def test_a_run_that_grew_is_asked_about_again(api, store, stand_in, work, wait):
    api.add_runs(answer("a", context="Cards only."))
    stand_in.replies(says("unsupported"), says("supported"))
    work()
    with store.write() as session:
        session.execute(sa.update(runs).values(revision=2))
    wait(minutes=11)
    work()
    assert (len(stand_in.requests), rows(store, findings)) == (2, [])


def test_runs_outside_the_sample_or_over_a_week_old_are_left_alone(api, stand_in, work, wait):
    api.add_runs(*refusals(3))
    stand_in.replies(says("true_refusal"))
    work(sample_rate=0)
    wait(days=8)
    work(model="new")
    assert stand_in.requests == []


@pytest.mark.parametrize("share", [0.01, 0.25, 1])
def test_the_sample_is_the_share_asked_for(share):
    every_other = range(1, 20_000, 2)
    assert sum(is_sampled(key, share) for key in every_other) == pytest.approx(share * 1e4, abs=10)


def test_a_suggestion_is_hidden_until_the_reviewer_labels_or_asks(api, stand_in, work):
    api.add_runs(refusal("a/b"))
    stand_in.replies(says("false_refusal", "<b>Telling</b>"))
    work()
    for page in (api.page("/review"), api.page("/runs/a%2Fb")):
        assert "Telling" not in page
        assert 'hx-get="/suggestions/a%2Fb"' in page
    assert "<b>Telling</b>" in visible_text(api.page("/suggestions/a%2Fb"))
    api.label("a/b", "true_refusal", reviewer="someone else")
    assert "Telling" not in api.page("/runs/a%2Fb")
    api.label("a/b", "true_refusal")
    assert "<b>Telling</b>" in visible_text(api.page("/runs/a%2Fb"))


def test_the_scorecard_compares_with_the_verdicts_of_people_that_stand(api, stand_in, work):
    api.add_runs(*refusals(6))
    stand_in.replies(says("true_refusal"))
    work()
    for run_id in ("r0", "r1", "r2"):
        api.label(run_id, "true_refusal")
    api.label("r3", "false_refusal")
    api.add_items(item("g", "Question 4?"))
    ok(api.patch("/settings", {"second_review_share": 1}))
    api.label("r5", "false_refusal")
    card = score(api)
    assert (card["agreement"]["value"], card["kappa"]) == (0.75, 0)
    assert card["false_refusals_caught"]["value"] == 0
    assert (card["prompt_tokens"], card["completion_tokens"]) == (600, 60)
    assert 0 < card["median_latency_ms"] <= card["p95_latency_ms"]
    assert score(api, q="3")["agreement"]["denominator"] == 1
    assert "Agreed with reviewers 3 of 4" in visible_text(api.page("/review/quality"))


def test_old_runs_are_passed_in_long_strides_and_no_recent_one_with_them(api, store, monkeypatch):
    monkeypatch.setattr(enrolment, "_RUNS_AT_ONCE", 2)
    monkeypatch.setattr(enrolment, "_OLD_RUNS_AT_ONCE", 10)
    api.add_runs(*refusals(24))
    with store.write() as session:
        old = sa.update(runs).where(runs.c.external_id != "r22")
        session.execute(old.values(received_at=now() - timedelta(days=8)))
        recent = session.scalar(sa.select(runs.c.id).where(runs.c.external_id == "r22"))
    rounds = 0
    while enrolment.enrol_new_runs(store, "small", 1):
        rounds += 1
    assert rounds <= 5, "it takes twelve in short strides"
    assert [row.run_id for row in rows(store, suggestions)] == [recent]


def test_a_set_up_that_fails_every_call_does_not_spend_the_budget(api, stand_in, work):
    api.add_runs(*refusals(9))
    stand_in.replies(raw(status=400))
    work()
    assert len(stand_in.requests) == 5
