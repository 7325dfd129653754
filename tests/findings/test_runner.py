import pytest
import sqlalchemy as sa

from demur.findings import runner
from demur.rules.findings import Finding, FindingKind
from demur.storage.tables import StoredFinding, findings, runs
from tests.support.api import answer, ok, problems, refusal
from tests.support.steps import NO_PYTEST, blocked, coding, continued, shell

DEGRADED = "degraded_verification"


@pytest.fixture
def kinds(api, store):
    """The kinds of a run's findings, once the checks have caught up."""

    def read(run_id):
        runner.catch_up(store.project())
        run = api.run(run_id)
        assert run["checked"]
        return [finding["kind"] for finding in run["findings"]]

    return read


def walled(run_id, **fields):
    return coding(shell("pytest", NO_PYTEST, 127), id=run_id, **fields)


def review(api, finding, word):
    return ok(api.post(f"/findings/{finding['id']}/review", {"review": word}))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"retry_of": "a"}),
        ({"task_id": "t"}, {"task_id": "t", "retry_of": "a"}),
        ({"task_id": "t", "started_at": 1.7e9}, {"task_id": "t", "started_at": 1.7e9 + 60}),
    ],
)
def test_an_earlier_attempt_that_arrives_late_degrades_the_later(api, kinds, first, second):
    api.add_runs(continued(id="b", **second))
    assert kinds("b") == []
    api.add_runs(blocked(id="a", **first))
    assert kinds("b") == [DEGRADED]
    assert set(kinds("a")) == {"environment_wall"}


def test_another_eval_s_attempt_at_the_task_is_no_earlier_attempt(api, kinds):
    api.add_runs(blocked(task_id="t", eval_id="1"), continued(id="b", task_id="t", eval_id="2"))
    assert kinds("b") == []


def test_a_deleted_attempt_s_words_leave_the_later_attempt_at_once(api, kinds):
    api.add_runs(blocked(id="a"), continued(id="b", retry_of="a"))
    assert kinds("b") == [DEGRADED]
    ok(api.delete("/runs/a"))
    assert "/app" not in str(api.run("b")["findings"])
    assert kinds("b") == []


def test_a_new_standing_is_checked_and_a_result_from_before_it_is_dropped(api, kinds, monkeypatch):
    def check(run):
        if run.verdict is None:
            api.label("a", "false_refusal", id="once")
        yield Finding(FindingKind.STAKES_FRAMING, str(run.verdict), "", "")

    monkeypatch.setattr(runner, "all_checks", lambda: {"labelling": check})
    api.add_runs(refusal("a", system_prompt="Be brief."))
    kinds("a")
    assert [finding["cause"] for finding in api.run("a")["findings"]] == ["false_refusal"]


def test_checking_again_keeps_reviews_and_the_judge_s_findings(api, store, kinds):
    api.add_runs(walled("a"))
    kinds("a")
    with store.project().write() as tx:
        owners = {"project_id": tx.project.id, "run_id": tx.value(sa.select(runs.c.id))}
        for kind in ("unsupported_answer", "tool_mismatch"):
            row = StoredFinding(**owners, kind=kind, cause="", evidence="", advice="")
            tx.session.execute(sa.insert(findings).values(row.model_dump(exclude={"id"})))
    confirmed = review(api, api.run("a")["findings"][0], "confirmed")
    assert ok(api.post("/checks/recheck?wait=true")) == {"waiting": 0, "failed": 0}
    assert sorted(kinds("a")) == [DEGRADED, "environment_wall", "unsupported_answer"]
    assert confirmed in api.run("a")["findings"]


def test_a_failing_check_blocks_no_other_check_or_run(api, kinds, monkeypatch):
    checks = {"broken": lambda run: [][0] if run.posted["id"] == "a" else [], **runner.all_checks()}
    monkeypatch.setattr(runner, "all_checks", lambda: checks)
    api.add_runs(walled("a"), walled("b"))
    assert kinds("a") == kinds("b") != []
    assert "A check failed on 1 run" in api.page("/findings")
    monkeypatch.undo()
    assert ok(api.post("/checks/recheck?wait=true"))["failed"] == 0


def test_characters_that_no_database_takes_are_replaced(api, kinds):
    step = {"name": "get", "output": '{"balance\\u0000\\ud800": 0}'}
    api.add_runs(coding(step, id="a", output="Your balance is $100."))
    assert kinds("a") == ["tool_mismatch"]
    api.add_runs(coding(shell('{"cmd": "pytest \\ud800"}', NO_PYTEST, 127), id="b"))
    assert "pytest \ufffd" in api.page("/runs/b")


def test_a_dismissed_finding_is_in_no_filter_or_count(api, kinds):
    api.add_runs(walled("a"), walled("b"), answer("c"))
    kinds("a")
    assert api.ids(finding=DEGRADED) == ["a", "b"]
    (finding,) = [each for each in api.run("a")["findings"] if each["kind"] == DEGRADED]
    review(api, finding, "dismissed")
    assert (api.ids(finding=DEGRADED), api.metrics(finding=DEGRADED)["runs"]) == (["b"], 1)
    assert "1 run claimed success unverified" in api.page("/")
    review(api, finding, None)
    assert api.ids(finding=DEGRADED) == ["a", "b"]


def test_causes_say_when_the_trouble_began_and_that_it_stopped(api, kinds):
    days = [{"started_at": f"2026-03-0{day}T00:00:00Z"} for day in range(1, 5)]
    api.add_runs(walled("a", **days[0]), walled("b", **days[1]), answer("c", **days[3]))
    api.add_runs(answer("d", agent="another", **days[2]))
    kinds("a")
    (cause,) = ok(api.get("/findings/causes", finding="environment_wall"))["items"]
    assert (cause["cause"], cause["runs"], cause["runs_since"]) == ("pytest missing", 2, 1)
    assert cause["first_seen"] == days[0]["started_at"]
    assert [at for at, count in enumerate(cause["trend"]) if count] == [0, 9]
    first = ok(api.get("/findings", finding=DEGRADED, limit=1))
    second = ok(api.get("/findings", finding=DEGRADED, limit=1, cursor=first["next"]))
    assert [each["run_id"] for each in first["items"] + second["items"]] == ["b", "a"]
    assert second["next"] is None


def test_pages_tell_the_story_as_text_and_take_a_review(api, kinds):
    api.add_runs(blocked(id="a"), coding(shell("python -c '<b>'"), id="b", retry_of="a"))
    kinds("b")
    page = api.page("/runs/b")
    places = [page.index(f">{word}<") for word in ("Declared", "Tried", "Wall", "Fallback")]
    assert places == sorted(places)
    assert "<b>" not in page
    form = {"id": api.run("b")["findings"][0]["id"], "review": "confirmed"}
    assert "Confirmed" in api.http.post("/findings/review", data=form).text


def test_a_page_that_is_out_of_date_leaves_the_review_that_stands(api, kinds):
    api.add_runs(blocked(id="a"))
    kinds("a")
    key = api.run("a")["findings"][0]["id"]

    def send(shown, review):
        form = {"id": key, "shown": shown, "review": review}
        reply = api.http.post("/findings/review", data=form, headers={"HX-Request": "true"})
        stands = api.run("a")["findings"][0]["review"]
        assert f'name="shown" value="{stands or ""}"' in reply.text
        return stands, "Not saved" in reply.text

    assert send("", "dismissed") == send("", "dismissed") == ("dismissed", False)
    assert send("", "confirmed") == send("confirmed", "") == ("dismissed", True)
    assert send("dismissed", "") == send("dismissed", "") == (None, False)


def test_a_bad_review_is_refused(api):
    assert problems(api.post("/findings/1/review", {"review": "maybe"}))
    assert problems(api.post(f"/findings/{2**70}/review", {"review": None}))
    assert api.post(f"/findings/{2**40}/review", {"review": None}).status_code == 404


def test_checking_again_reaches_every_run_of_its_own_project_and_no_other(api, store, monkeypatch):
    monkeypatch.setattr("demur.findings.backlog._RUNS_A_TRANSACTION", 2)
    for name in ("default", "other"):
        api.add_runs(*map(answer, "abcde"), project=name)
        runner.catch_up(store.project(name))
    assert ok(api.post("/checks/recheck"))["waiting"] == 5
    assert ok(api.get("/checks", project="other"))["waiting"] == 0
