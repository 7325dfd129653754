import json

import pytest

from demur.evaluation.replies import CallError, read_agent_reply, read_failure


@pytest.mark.parametrize("text", ["Yes.", "42", '["a"]', '{"total": 3}', '{"answer":', "[" * 9999])
def test_a_reply_that_is_not_a_run_is_the_output(text):
    assert read_agent_reply(f"{text}\n") == {"output": text}


def test_an_agent_cannot_say_which_run_it_is():
    reply = {"answer": "Yes.", "id": "x", "golden_id": "g", "eval_id": "e", "retry_of": "r"}
    assert read_agent_reply(json.dumps(reply)) == {"answer": "Yes."}


def test_a_providers_reply_is_kept_whole():
    body = {"type": "message", "content": [{"text": "Yes."}], "stop_reason": "end_turn"}
    assert read_agent_reply(json.dumps(body)) == {"response": body}


def test_a_content_filter_is_a_refusal_whatever_its_status():
    body = {"error": {"code": "content_filter"}}
    assert read_failure(400, json.dumps(body)) == {"response": body}


def test_no_other_error_body_is_kept():
    with pytest.raises(CallError, match=r"^The endpoint answered 401\.$"):
        read_failure(401, json.dumps({"error": {"message": "Wrong key: sk-123"}}))
