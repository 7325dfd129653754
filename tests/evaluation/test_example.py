import runpy

import httpx2
import pytest

from tests.support.judge import completion
from tests.support.needs import ROOT

RIGHT, WRONG = "You have 30 days.", "You have 90 days."


@pytest.fixture
def ask(api, agent, monkeypatch):
    monkeypatch.setenv("MODEL", "small")
    answer = runpy.run_path(str(ROOT / "examples" / "self_checking_agent.py"))["answer"]

    def ask(*drafts):
        agent.replies(*map(completion, drafts))
        with httpx2.Client(base_url=agent.url, verify=False, trust_env=False) as model:
            return answer("How long do I have?", ["Returns take 30 days."], model, api.http)

    return ask


def test_the_example_mends_a_draft_on_its_retry(ask, agent, api):
    assert ask(WRONG, RIGHT) == {"status": "success", "answer": RIGHT}
    retry = agent.requests[1].body
    assert retry["temperature"] == 0
    assert "90" in retry["messages"][-1]["content"]
    assert api.metrics()["runs"] == 1


def test_the_example_refuses_after_two_bad_drafts(ask, agent):
    result = ask(WRONG)
    assert (result["answer"], result["reason_code"]) == (None, "verifier_rejection")
    assert len(agent.requests) == 2


def test_the_example_records_its_own_refusal(ask, api):
    assert ask("UNKNOWN")["status"] == "refused"
    assert api.metrics()["outcomes"]["refused"] == 1
