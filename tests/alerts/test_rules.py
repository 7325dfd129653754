"""Rules are evaluated at times still to come, so the background tasks find nothing due."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from urllib.parse import parse_qs, urlsplit

import pytest
import sqlalchemy as sa

from demur.alerts import definitions
from demur.alerts.scheduler import evaluate_next
from demur.rules.instants import now
from demur.storage.tables import StoredFinding, labels, retractions, runs
from tests.support.api import answer, item, ok, problems, refusal
from tests.support.html import visible_text

IDS = count()


class Watch:
    def __init__(self, api, settings, url):
        self.api, self.settings, self.at = api, settings, now() + timedelta(hours=1)
        new = {"name": "on-call", "kind": "webhook", "url": url}
        self.destination = ok(api.post("/alerts/destinations", new))["id"]

    def add(self, kind, **fields):
        rule = {"kind": kind, "destination_id": self.destination, **fields}
        return self.api.post("/alerts/rules", rule)

    def look(self, replicas=1, **later):
        """The messages so far, oldest first."""
        self.at += timedelta(minutes=1, **later)
        arguments = (self.api.http.app.state.store, self.settings, self.at)
        with ThreadPoolExecutor(replicas) as pool:
            list(pool.map(lambda _: evaluate_next(*arguments), range(replicas)))
        return [d["message"] for d in reversed(ok(self.api.get("/alerts/deliveries"))["items"])]

    def events(self, **options):
        return [message["type"].removeprefix("alert.") for message in self.look(**options)]


@pytest.fixture
def watch(api, allowing, receiver, monkeypatch):
    watch = Watch(api, allowing, receiver.url)
    monkeypatch.setattr(definitions, "now", lambda: watch.at)
    return watch


def many(make, number, **fields):
    return [make(f"r{next(IDS)}", **fields) for _ in range(number)]


def add_judged(api, right, wrong, **fields):
    judged = many(refusal, right + wrong, **fields)
    api.add_items(*(item(r["id"], r["id"], n >= right) for n, r in enumerate(judged)))
    api.add_runs(*(run | {"golden_id": run["id"]} for run in judged))


def linked_runs(api, message):
    return api.ids(**parse_qs(urlsplit(message["data"]["url"]).query))


def test_a_floor_needs_enough_runs_and_fires_once_and_resolves_once(api, watch):
    ok(watch.add("accuracy_floor", min_runs=5))
    add_judged(api, right=2, wrong=2)
    assert watch.events() == []
    add_judged(api, right=1, wrong=0)
    [fired] = watch.look(replicas=4)
    assert "3 of 5 refusals were right" in fired["data"]["text"]
    assert fired["data"]["url"].startswith("https://demur.test/x/runs?")
    assert len(linked_runs(api, fired)) == 5
    assert "Firing since" in visible_text(api.page("/settings/alerts"))
    add_judged(api, right=5, wrong=0)
    assert watch.events() == ["firing"], "just on the floor is not yet well"
    add_judged(api, right=5, wrong=0)
    assert watch.events(replicas=4) == watch.events() == ["firing", "resolved"]


def test_a_rule_sees_one_source_and_only_its_own_agent(api, watch):
    ok(watch.add("accuracy_floor", min_runs=2, agent="shop"))
    add_judged(api, right=2, wrong=0, agent="shop")
    add_judged(api, right=0, wrong=5, agent="shop", eval_id="nightly")
    add_judged(api, right=0, wrong=5, agent="other")
    assert watch.events() == []
    assert ok(api.get("/alerts/rules"))["items"][0]["last_result"].startswith("2 of 2")


def test_a_spike_is_measured_against_the_days_before(api, watch):
    ok(watch.add("refusal_spike"))
    earlier = {"started_at": (now() - timedelta(days=3)).isoformat()}
    api.add_runs(*many(answer, 95, **earlier), *many(refusal, 5, **earlier))
    api.add_runs(*many(answer, 30), *many(refusal, 20))
    [fired] = watch.look()
    assert "20 of 50 runs refused (40.0%), against 5.0%" in fired["data"]["text"]
    assert len(linked_runs(api, fired)) == 20
    assert watch.events(days=2) == ["firing"], "silence is no recovery"


def test_a_backlog_fires_only_while_it_grows(api, watch):
    ok(watch.add("backlog", threshold=5, min_runs=2))
    old = many(refusal, 6, started_at=(now() - timedelta(days=3)).isoformat())
    api.add_runs(*old, *many(refusal, 2))
    api.label(old[0]["id"], "true_refusal")
    assert watch.events() == []
    api.add_runs(*many(refusal, 1))
    [fired] = watch.look()
    assert "8 refusals are waiting for a verdict (up 2)" in fired["data"]["text"]
    for run in old[1:]:
        api.label(run["id"], "true_refusal")
    assert watch.events() == ["firing", "resolved"]


def test_a_label_taken_back_long_ago_does_not_hide_that_the_backlog_shrank(api, store, watch):
    ok(watch.add("backlog", threshold=1, min_runs=1))
    long_ago = now() - timedelta(days=3)
    api.add_runs(refusal("old", started_at=long_ago.isoformat()), refusal("new"))
    ok(api.delete(f"/labels/{api.label('old', 'true_refusal')['id']}"))
    with store.write() as session:
        for table in (labels, retractions):
            session.execute(sa.update(table).values(created_at=long_ago))
    api.label("old", "false_refusal")
    assert watch.events() == []
    assert "(no change)" in ok(api.get("/alerts/rules"))["items"][0]["last_result"]


def add_finding(api, store, kind, days_ago=0, review=None):
    [run] = many(answer, 1, started_at=(now() - timedelta(days=days_ago)).isoformat())
    api.add_runs(run)
    with store.project().write() as tx:
        run_id = tx.value(sa.select(runs.c.id).where(runs.c.external_id == run["id"]))
        words = dict.fromkeys(("cause", "evidence", "advice"), "")
        tx.session.add(
            StoredFinding(
                project_id=tx.project.id, run_id=run_id, kind=kind, review=review, **words
            )
        )


def test_only_a_kind_of_finding_that_was_not_seen_before_is_new(api, store, watch):
    ok(watch.add("new_finding"))
    add_finding(api, store, "environment_wall", days_ago=3)
    add_finding(api, store, "environment_wall")
    add_finding(api, store, "unsupported_answer", review="dismissed")
    add_finding(api, store, "tool_mismatch")
    assert [message["data"]["subject"] for message in watch.look()] == ["tool_mismatch"]
    assert watch.events(days=2) == ["firing", "resolved"]


def test_a_threshold_must_suit_its_kind(watch):
    assert "must be a fraction" in problems(watch.add("accuracy_floor", threshold=90))[0]
    assert "above 1" in problems(watch.add("refusal_spike", threshold=0.5))[0]
    assert problems(watch.add("backlog", destination_id=10**30))


def test_a_destination_is_its_project_s_alone_and_outlives_its_rules(api, watch):
    api.add_runs(refusal("r"), project="other")
    rule, path = ok(watch.add("backlog")), f"/alerts/destinations/{watch.destination}"
    theirs = {"kind": "backlog", "destination_id": watch.destination}
    assert api.post("/alerts/rules?project=other", theirs).status_code == 404
    assert api.delete(f"/alerts/rules/{rule['id']}", project="other").status_code == 404
    assert api.delete(path).status_code == 409
    ok(api.delete(f"/alerts/rules/{rule['id']}"))
    ok(api.delete(path))


def test_a_rule_is_added_from_the_page(api, watch):
    form = {"kind": "refusal_spike", "destination_id": watch.destination, "agent": ""}
    page = api.http.post("/settings/alerts/rules", data=form | {"threshold": "2"}).text
    assert "rise 2 · last 24 hours · to on-call" in visible_text(page)


def test_a_dead_retriever_breaks_the_ceiling_on_unanswered_questions(api, watch):
    assert "must be a fraction" in problems(watch.add("unanswered_ceiling", threshold=30))[0]
    ok(watch.add("unanswered_ceiling", min_runs=4))
    api.add_items(*(item(n, f"Q{n}") for n in range(4)))
    api.add_runs(*(refusal(n, f"Q{n}", context=[]) for n in range(4)))
    [fired] = watch.look()
    assert "4 of 4 fair questions (100%) got no answer" in fired["data"]["text"]
    assert len(linked_runs(api, fired)) == 4
    assert "Too many fair questions unanswered" in visible_text(api.page("/settings/alerts"))
    api.add_runs(*many(answer, 11, question="Q0"))
    assert watch.events() == ["firing", "resolved"]


def test_the_ceiling_needs_a_sample_of_answers_and_reads_up_to_the_last_draw(api, watch):
    ok(watch.add("unanswered_ceiling", min_runs=4))
    api.add_runs(*many(refusal, 20), *many(answer, 20))
    for _ in range(4):
        api.label(api.lease(), "false_refusal")
    assert watch.events() == []
    api.label(api.lease(kind="answers"), "correct_answer")
    api.add_runs(*many(refusal, 10))
    [fired] = watch.look()
    assert "About 50.0% of fair questions" in fired["data"]["text"]
