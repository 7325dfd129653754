import pytest

from demur.settings import Settings
from tests.support.api import answer, ok, problems
from tests.support.judge import says, standing_in

ASKED = {"question": "How long do I have?", "context": ["Refunds are possible within 30 days."]}
RIGHT, WRONG = "You have 30 days.", "You have 60 days."


def verify(api, draft, **fields):
    return ok(api.post("/verify", ASKED | {"draft": draft} | fields))


def figures(api, **filters):
    return ok(api.get("/metrics/gate", **filters))


@pytest.fixture
def judge(api):
    state = api.http.app.state
    with standing_in() as server:
        usual, state.settings = state.settings, Settings(judge_url=server.url, judge_model="small")
        yield server
    state.settings = usual


def test_a_hundred_requests_show_their_funnel_and_count_once_each(api):
    for second in [None] * 85 + [RIGHT] * 10 + [WRONG] * 5:
        first = verify(api, WRONG if second else RIGHT)
        if first["retry"]:
            assert verify(api, second, retry_of=first["run_id"])["retry"] is None
    funnel = {"accepted_at_once": 85, "accepted_on_retry": 10, "refused": 5, "error": 0}
    assert (figures(api)["funnel"], figures(api)["calls"]) == (funnel, 115)
    assert (api.metrics()["runs"], api.metrics()["outcomes"]["refused"]) == (100, 5)
    assert {stage: len(api.ids(gate_result=stage)) for stage in funnel} == funnel
    assert "<strong>10</strong> <span>accepted on retry" in api.page("/")


def test_a_refusal_names_what_failed_and_its_draft_is_stored(api):
    reply = verify(api, WRONG, agent="support", output=WRONG, status="success")
    assert (reply["status"], reply["answer"], reply["retry"]["temperature"]) == ("refused", None, 0)
    assert "60" in reply["retry"]["instruction"]
    run = api.run(reply["run_id"])
    assert (run["outcome"], run["reason_code"]) == ("refused", "verifier_rejection")
    assert (run["draft"], run["output"], run["agent"]) == (WRONG, None, "support")


def test_each_check_has_the_accuracy_of_its_own_standing_refusals(api):
    verify(api, WRONG, id="retried")
    for name, verdict in (("a", "true_refusal"), ("b", "false_refusal")):
        verify(api, WRONG, id=name, retry_of="retried")
        api.label(name, verdict)
    unsure = verify(api, RIGHT, confidence=0.2, min_confidence=0.5)
    confidence, grounding = figures(api)["checks"]
    assert (unsure["reason_code"], confidence["refusals"]) == ("low_confidence", 1)
    assert confidence["refusal_accuracy"]["value"] is None
    assert (grounding["failed"], grounding["refusal_accuracy"]["value"]) == (3, 0.5)
    assert (api.ids(gate_result="grounding"), figures(api, gate_result="grounding")["runs"]) == (
        ["a", "b"],
        2,
    )


def test_a_repeated_id_gets_the_first_decision_and_costs_nothing(api, judge):
    judge.replies(says("unsupported"), says("supported"))
    assert verify(api, RIGHT, id="r") == verify(api, RIGHT, id="r")
    assert (len(judge.requests), figures(api)["calls"], figures(api)["tokens"]) == (1, 1, 110)
    assert "already the id" in problems(api.post("/verify", ASKED | {"id": "r", "draft": WRONG}))[0]


def test_a_judge_that_is_down_holds_the_draft_back_as_an_error(api, judge):
    reply = verify(api, RIGHT)
    assert (reply["status"], reply["checks"][4]["result"]) == ("refused", "error")
    assert (api.run(reply["run_id"])["outcome"], figures(api)["funnel"]["error"]) == ("error", 1)


def test_personal_data_reaches_neither_the_judge_nor_the_stored_checks(api, judge):
    ok(api.patch("/settings", {"redact": ["email"]}))
    judge.replies(says("supported", "Ask bo@example.com."))
    draft = "Write to ann@example.com."
    reply = verify(api, draft, id="r", context=draft)
    assert (reply["answer"], api.run("r")["output"]) == (draft, "Write to [email].")
    assert "@" not in str(judge.requests[0].body)
    assert verify(api, draft, id="r", context=draft)["checks"][4]["detail"] == "Ask [email]."


def test_a_project_chooses_its_checks_and_attempts(api):
    api.http.post("/settings/gate", data={"check:schema": "on", "gate_attempts": "3"})
    assert 'name="check:schema" checked' in api.page("/settings/gate")
    assert verify(api, "60", schema={"type": "integer"})["status"] == "success"
    replies = [verify(api, "no", schema=True)]
    for _ in range(2):
        replies.append(verify(api, "no", schema=True, retry_of=replies[-1]["run_id"]))
    assert [reply["retry"] is not None for reply in replies] == [True, True, False]
    assert replies[0]["reason_code"] == "schema_failure"


def test_bad_requests_name_their_place_and_store_nothing(api):
    for place, fields in (
        ("no check could run", {"context": None}),
        ("draft", {"draft": " "}),
        ("question", {"question": None}),
        ("min_confidence", {"min_confidence": 2}),
        ("steps", {"steps": [1]}),
        ("schema", {"schema": {"type": "word"}}),
        ("retry_of", {"id": "r", "retry_of": "r"}),
    ):
        assert place in problems(api.post("/verify", ASKED | {"draft": RIGHT} | fields))[0]
    assert api.ids() == []


def test_the_overview_has_no_gate_once_its_runs_are_gone(api):
    api.add_runs(answer("plain"))
    ok(api.delete(f"/runs/{verify(api, RIGHT)['run_id']}"))
    assert (figures(api)["calls"], figures(api)["median_latency_ms"]) == (0, None)
    assert "Verification gate" not in api.page("/")


def test_no_piece_of_a_redacted_value_is_named_in_a_refusal(api):
    ok(api.patch("/settings", {"redact": ["phone"]}))
    asked = {"question": "Who?", "context": "Us.", "draft": "Dial 415-555-0132 for Zanzibar."}
    reply = ok(api.post("/verify", asked))
    assert "Zanzibar" in reply["reason"]
    assert "0132" not in str(
        api.run(reply["run_id"]) | {"id": "", "started_at": "", "received_at": ""}
    )
