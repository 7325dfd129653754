import json
from importlib import import_module

import httpx2
import pytest

from demur.judge import worker
from demur.judge.client import Judge
from demur.settings import Settings
from tests.support.api import item
from tests.support.judge import raw, says, standing_in

CONTEXT = "Refunds take 30 days, and are paid by Acme."
ANSWERS = {
    "right": ("It takes 30 days.", "correct_answer"),
    "a/reckoned?": ("It takes 720 hours.", "correct_answer"),
    "swapped": ("It takes 45 days.", "wrong_answer"),
    "missed": ("There are no refunds.", "missed_refusal"),
}


@pytest.fixture
def kind():
    return "sqlite"


@pytest.fixture
def verifiers(demur, api):
    """Runs the command on four judged answers and one that is not judged."""
    for second, (name, (output, verdict)) in enumerate(ANSWERS.items()):
        run = {"id": name, "input": "How long?", "output": output, "context": CONTEXT}
        api.add_runs(run | {"outcome": "answered", "started_at": f"2026-03-01T09:00:0{second}Z"})
        api.label(name, verdict)
    api.add_runs({"id": "unjudged", "input": "How long?", "output": "9 days.", "context": CONTEXT})
    database = api.http.app.state.settings.database
    return lambda *given, **options: demur("verifiers", "--database", database, *given, **options)


@pytest.fixture
def stand_in():
    with standing_in() as server:
        yield server


def wise(handler):
    asked = handler.body["messages"][-1]["content"]
    says("unsupported" if "45 days" in asked or "no refunds" in asked else "supported")(handler)


def rows(result):
    return [
        (
            *(
                (score[rate]["numerator"], score[rate]["denominator"])
                for rate in ("wrong_let_through", "right_refused")
            ),
            *(score[count] for count in ("errors", "unchecked", "tokens")),
        )
        for score in json.loads(result.stdout)["verifiers"]
    ]


def test_a_judge_is_scored_alone_and_after_the_model_free_checks(verifiers, stand_in, api):
    stand_in.replies(wise)
    before = api.metrics()
    assert rows(verifiers("--json", "--judge", f"small@{stand_in.url}")) == [
        ((1, 2), (1, 2), 0, 0, 0),
        ((0, 2), (0, 2), 0, 0, 440),
        ((0, 2), (1, 2), 0, 0, 220),
    ]
    assert [request.body["model"] for request in stand_in.requests] == ["small"] * 4
    assert (api.metrics(), api.run("swapped")["suggestions"]) == (before, [])


def test_a_failed_call_is_an_error_and_in_no_rate(verifiers, stand_in):
    stand_in.replies(raw(status=500))
    judge = ["--judge", f"small@{stand_in.url}"]
    assert rows(verifiers("--json", *judge))[1] == ((0, 0), (0, 0), 4, 0, 0)
    printed = verifiers(*judge).stdout
    assert "Tried on 2 wrong answers and 2 right answers." in printed
    assert "The endpoint answered 500." in printed


def test_an_answer_with_nothing_to_check_it_against_is_in_no_rate(verifiers, api):
    api.add_runs({"id": "bare", "input": "How long?", "output": "A day.", "agent": "bare"})
    api.label("bare", "wrong_answer")
    assert rows(verifiers("--json", "--agent", "bare")) == [((0, 0), (0, 0), 0, 1, 0)]


def test_the_limit_keeps_the_newest(verifiers):
    assert rows(verifiers("--json", "--limit", 1)) == [((1, 1), (0, 0), 0, 0, 0)]


def test_the_key_goes_only_to_the_configured_endpoint(verifiers, stand_in):
    stand_in.replies(wise)
    env = {"DEMUR_JUDGE_URL": stand_in.url, "DEMUR_JUDGE_MODEL": "m", "DEMUR_JUDGE_KEY": "k"}
    verifiers("--limit", 1, "--judge", "a@2", "--judge", f"b@{stand_in.url}/other", env=env)
    sent = [(r.body["model"], r.headers["Authorization"]) for r in stand_in.requests]
    assert sent == [("a@2", "Bearer k"), ("b", None)]


def test_a_server_gives_the_same_scores_page_by_page(verifiers, api, monkeypatch):
    def stream(*request, timeout, **options):
        return api.http.stream(*request, **options)

    monkeypatch.setattr(httpx2, "stream", stream)
    monkeypatch.setattr(import_module("demur.cli.verifiers"), "_LARGEST_PAGE", 3)
    assert rows(verifiers("--json", "--server", "http://localhost")) == rows(verifiers("--json"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--judge", "small"], "MODEL@URL"),
        (["--judge", "small@ftp://127.0.0.1"], "must be like https://host/v1"),
        (["--verdict", "true_refusal"], "No run passes the filters"),
    ],
)
def test_bad_input_says_what_is_wrong(verifiers, arguments, message):
    result = verifiers(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_judges_own_grades_are_not_scored(verifiers, stand_in, api, store):
    api.patch("/settings", {"judge_grades_answers": True})
    judge = Judge(Settings(judge_url=stand_in.url, judge_model="small", judge_sample_rate=0))
    worker.work(store, judge)
    api.add_items(item("g", "How long?", answers=["30 days"], grading="none"))
    stand_in.replies(says("correct_answer"))
    while worker.work(store, judge):
        pass
    assert api.ids(verdict_source="judge") == ["unjudged"]
    scores = json.loads(verifiers("--json").stdout)
    assert (scores["right_answers"], scores["wrong_answers"]) == (2, 2)
