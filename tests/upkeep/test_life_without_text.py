"""What reads a run's text must leave alone a run that has none."""

from demur.findings import runner
from demur.judge import worker
from demur.judge.client import Judge
from demur.settings import Settings
from demur.upkeep.prune import Pruning
from tests.support.api import item, ok, refusal
from tests.support.history import LONG_AGO, make_history
from tests.support.judge import says, standing_in
from tests.support.steps import blocked, continued


def drop_old_text(store):
    Pruning(store, "default", {"drop_text_after_days": 1}).finish()


def test_findings_outlast_a_recheck_a_label_and_an_earlier_attempt(api, store):
    old = {"started_at": LONG_AGO}
    api.add_runs(blocked(id="a", **old), continued(id="b", retry_of="a", **old))
    runner.catch_up(store.project())
    drop_old_text(store)
    (finding,) = api.run("b")["findings"]
    ok(api.post("/checks/recheck", params={"wait": True}))
    api.label("b", "wrong_answer")
    ok(api.delete("/runs/a"))
    runner.catch_up(store.project())
    assert api.run("b")["findings"] == [finding]


def test_the_judge_is_not_asked(api, store):
    api.add_runs(refusal("old", started_at=LONG_AGO), refusal("new"))
    drop_old_text(store)
    with standing_in() as server:
        server.replies(says("true_refusal"))
        judge = Judge(Settings(judge_url=server.url, judge_model="small"))
        while worker.work(store, judge):
            pass
    assert [len(api.run(name)["suggestions"]) for name in ("old", "new")] == [0, 1]


def test_drafts_count_at_each_threshold_and_no_screen_shows_a_blank(api, store):
    make_history(api, store)
    before = ok(api.get("/metrics/thresholds"))
    assert ok(api.get("/knowledge-gaps"))["items"]
    drop_old_text(store)
    api.add_items(item("gold", answers=["bullion"]))
    assert ok(api.get("/metrics/thresholds")) == before
    assert ok(api.get("/knowledge-gaps"))["items"] == []
    assert "text was dropped" in api.page("/compare/prompts")


def test_a_later_draw_does_not_stand_for_runs_that_it_could_not_reach(api, store):
    api.add_runs(*(refusal(n, started_at=LONG_AGO) for n in range(20)))
    for verdict in ("true_refusal", "false_refusal"):
        api.label(api.lease(), verdict)
    api.add_runs(*(refusal(f"unsampled-{n}", started_at="2026-02-05") for n in range(20)))
    periods = [{"to": "2026-02-01"}, {"from": "2026-02-01", "to": "2026-03-01"}]
    before = [api.metrics(**period)["estimates"] for period in periods]
    drop_old_text(store)
    api.add_runs(refusal("x"), refusal("y"))
    api.label(api.lease(), "true_refusal")
    assert [api.metrics(**period)["estimates"] for period in periods] == before
