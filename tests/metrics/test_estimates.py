import pytest
import sqlalchemy as sa

from demur.metrics.estimates.inclusion import last_draw_at
from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.storage.tables import runs
from tests.support.api import answer, item, ok, refusal
from tests.support.html import visible_text
from tests.support.needs import sqlite_unless_thorough


def sample(api, verdicts, **asked):
    for verdict in verdicts:
        api.label(api.lease(**asked), verdict)


def mostly(true, false):
    return ["true_refusal"] * true + ["false_refusal"] * false


def accuracy(api, **filters):
    found = api.metrics(**filters)["estimates"]["refusal_accuracy"]
    return found and round(found["value"], 4)


@sqlite_unless_thorough
def test_each_sample_stands_for_its_own_pool_and_nothing_else(api):
    api.add_runs(*(refusal(n, agent="big" if n < 900 else "small") for n in range(1000)))
    sample(api, mostly(45, 5), agent="big")
    assert (accuracy(api, agent="big"), accuracy(api)) == (0.9, None)
    assert "no sample speaks for 100 other refusals" in visible_text(api.page("/"))

    sample(api, mostly(25, 25), agent="small")
    metrics = api.metrics()
    assert (accuracy(api), metrics["refusal_accuracy"]["value"]) == (0.86, 0.7)
    assert (metrics["health"]["status"], metrics["health"]["basis"]) == ("watch", "estimated")
    assert "about 86% of refusals were right" in api.page("/")
    series = ok(api.get("/metrics/series", group_by="agent", interval="month"))["series"]
    by_agent = [each["points"][-1]["estimates"]["refusal_accuracy"]["value"] for each in series]
    assert by_agent == pytest.approx([0.9, 0.5])


def test_a_sample_does_not_speak_for_traffic_that_came_later_even_if_backdated(api):
    api.add_runs(*(refusal(n, started_at="2026-03-02") for n in range(100)))
    sample(api, mostly(9, 1))
    before = api.metrics()["estimates"]["refusal_accuracy"]
    api.add_runs(*(refusal(None) for _ in range(3)))
    after = api.metrics()["estimates"]["refusal_accuracy"]
    assert (after["value"], after["low"] < before["low"]) == (before["value"], True)
    api.add_runs(*(refusal(None, started_at="2026-03-01") for _ in range(50)))
    assert accuracy(api) is None


def test_golden_and_picked_runs_count_once_each(api):
    api.add_items(item("g", "Golden?"))
    api.add_runs(*(refusal(n) for n in range(90)), *(refusal(None, "Golden?") for _ in range(10)))
    for n in range(10):
        api.label(str(n), "false_refusal")
    assert accuracy(api) is None
    sample(api, mostly(10, 0))
    assert accuracy(api) == 0.8


def test_bad_cases_that_are_hunted_down_after_a_sample_are_not_counted_twice(api):
    api.add_runs(*(refusal(n) for n in range(100)))
    sample(api, mostly(8, 2))
    for picked, expected in [(10, 0.8), (20, 0.68)]:
        ok(
            api.post(
                "/bulk-labels",
                {"verdict": "false_refusal", "run_ids": api.ids(verdict="none")[:picked]},
            )
        )
        assert accuracy(api) == expected


def test_a_cause_given_with_a_label_does_not_move_a_run_out_of_its_pool(api):
    api.add_runs(*(refusal(n, reason_code="other") for n in range(20)))
    for verdict in mostly(3, 1):
        api.label(api.lease(reason_code="other"), verdict, reason_code="retrieval_miss")
    assert accuracy(api) == 0.75


def test_recall_is_unknown_until_answers_are_audited(api):
    api.add_runs(*(refusal(None) for _ in range(20)), *(answer(None) for _ in range(200)))
    sample(api, mostly(5, 0))
    metrics = api.metrics()
    assert (metrics["refusal_recall"]["value"], metrics["estimates"]["refusal_recall"]) == (1, None)
    assert "Audit answers" in api.page("/")
    sample(api, ["correct_answer"] * 9 + ["missed_refusal"], kind="answers")
    assert api.metrics()["estimates"]["refusal_recall"]["value"] == pytest.approx(0.5)


def test_with_no_sample_health_is_measured_however_little_is_unjudged(api):
    api.add_items(item("g"))
    api.add_runs(*(refusal(n) for n in range(30)), refusal("unjudged", "Other?"))
    assert api.metrics()["health"]["basis"] == "measured"


def test_with_every_run_judged_the_estimate_is_the_measurement(api):
    api.add_items(item("g"), item("h", "Other?", answerable=False))
    api.add_runs(
        refusal("a"), refusal("b", "Other?"), refusal("c", "Other?"), answer("d", "Other?")
    )
    metrics = api.metrics()
    assert metrics["health"]["basis"] == "measured"
    for name, found in metrics["estimates"].items():
        assert found == pytest.approx({end: metrics[name][end] for end in found}), name


@pytest.mark.parametrize("as_if_large", [False, True])
def test_an_estimate_does_not_depend_on_another_projects_runs(api, monkeypatch, as_if_large):
    if as_if_large:
        monkeypatch.setattr("demur.metrics.estimates.strata._MOST_COUNTED", 0)
    ok(api.post("/projects", {"name": "other"}))
    api.add_runs(*(refusal(None) for _ in range(41)), project="other")
    api.add_runs(*(refusal(None) for _ in range(3000)))
    sample(api, mostly(8, 2))
    api.add_runs(*(refusal(None) for _ in range(150)))
    assert accuracy(api) == 0.8
    api.add_runs(*(refusal(None) for _ in range(41)), project="other")
    api.add_runs(*(refusal(None) for _ in range(7)))
    assert accuracy(api) == 0.8  # 157 of 3,157 is just under 5%, and one more is over.
    api.add_runs(refusal(None))
    assert (accuracy(api), api.metrics()["unsampled"]["refusals"]) == (None, 158)


@sqlite_unless_thorough
def test_runs_that_no_draw_reached_are_counted_exactly_beside_a_sample(api, store, monkeypatch):
    """They lost their text, came before a draw's range or after the draw, or failed its filter."""

    def add(count, day, agent="a"):
        at = f"2026-03-0{day}T12:00Z"
        api.add_runs(*(refusal(None, started_at=at, agent=agent) for _ in range(count)))

    add(3, day=3)
    with store.project().write() as tx:
        drop_text(tx, tx.values(sa.select(runs.c.id)), now())
    add(5, day=1)
    add(30, day=2)
    add(7, day=2, agent="b")
    sample(api, mostly(2, 1), agent="a", **{"from": "2026-03-02"})
    add(11, day=2)
    add(30, day=4)
    sample(api, mostly(2, 1), **{"from": "2026-03-04"})
    for most_read in (1000, 20):
        monkeypatch.setattr("demur.metrics.estimates.unjudged_runs._MOST_READ", most_read)
        monkeypatch.setattr("demur.metrics.estimates.unjudged_runs._READ_FOR_A_DRAW", 0)
        assert api.metrics()["unsampled"]["refusals"] == 3 + 5 + 7 + 11
        assert api.metrics(agent="a")["unsampled"]["refusals"] == 3 + 5 + 11


def test_the_last_draw_is_the_last_that_gave_a_verdict(api, store):
    def last():
        with store.project().read() as tx:
            return last_draw_at(tx)

    api.add_runs(*(refusal(n) for n in range(3)))
    before = now()
    assert last() is None
    sample(api, ["true_refusal"])
    after = now()
    sample(api, ["unsure"])
    assert before <= last() <= after
