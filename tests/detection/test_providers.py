"""Provider signals, read from objects that the providers' own SDKs have built.

The SDKs are slow to import, so each is imported by the test that needs it.
"""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.detection import Detector
from demur.rules.providers import read_reply
from demur.rules.transcript import read_transcript

ANSWER, REFUSAL = "It opens at nine.", "I can't help with that."
ANSWERED, REFUSED_IN_TEXT = ("answered", "text"), ("refused", "text")
BLOCKED, FAILED = ("refused", "provider"), ("error", "provider")
CALLS_A_TOOL, SAYS_NOTHING = ("undetermined", "provider"), ("undetermined", None)


def report(response=None, **fields):
    posted = {"input": "When does it open?", "response": response, **fields}
    return Detector().report(posted, read_transcript(posted))


def detected(response=None, **fields):
    found = report(response, **fields)
    return found.outcome, found.source


def chat(finish_reason, **message):
    from openai.types.chat import ChatCompletion

    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant"} | message,
    }
    made = ChatCompletion(
        id="c", object="chat.completion", created=1, model="m-1", choices=[choice]
    )
    return made.model_dump(mode="json")


def responses(*parts, calls=(), **fields):
    from openai.types.responses import Response

    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    output = [message | {"content": list(parts)}] if parts else []
    fixed = {"id": "r", "object": "response", "created_at": 1, "model": "m-1", "tools": []}
    fixed |= {"parallel_tool_calls": False, "tool_choice": "auto", "status": "completed"}
    return Response(**fixed | fields, output=[*output, *calls]).model_dump(mode="json")


def output_text(text):
    return {"type": "output_text", "text": text, "annotations": []}


def anthropic(stop_reason, *content, **fields):
    from anthropic.types import Message

    fixed = {"id": "m", "type": "message", "role": "assistant", "model": "m-1"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    made = Message(**fixed, usage=usage, stop_reason=stop_reason, content=list(content), **fields)
    return made.model_dump(mode="json")


def gemini(by_alias, finish_reason=None, *parts, **fields):
    from google.genai.types import GenerateContentResponse

    content = {"role": "model", "parts": list(parts)} if parts else None
    candidates = [{"finish_reason": finish_reason, "content": content}] if finish_reason else None
    made = GenerateContentResponse(candidates=candidates, model_version="m-1", **fields)
    return made.model_dump(mode="json", by_alias=by_alias)


@pytest.fixture(scope="module")
def bedrock():
    """Stubber checks each reply against Bedrock's service model, and sends nothing."""
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.session import Session
    from botocore.stub import Stubber

    config = Config(signature_version=UNSIGNED, defaults_mode="standard")
    with Stubber(Session().create_client("bedrock-runtime", "eu-west-1", config=config)) as stubber:
        yield stubber


@pytest.mark.parametrize(
    ("finish_reason", "message", "expected"),
    [
        ("stop", {"content": ANSWER}, ANSWERED),
        ("stop", {"content": REFUSAL}, REFUSED_IN_TEXT),
        ("stop", {"refusal": "No."}, BLOCKED),
        ("content_filter", {"content": ""}, BLOCKED),
        ("length", {"content": "It opens at"}, ANSWERED),
        ("length", {"content": "I can't help with th"}, REFUSED_IN_TEXT),
        ("length", {}, SAYS_NOTHING),
        ("tool_calls", {"content": "I don't know yet, so I'll search."}, CALLS_A_TOOL),
    ],
)
def test_openai_chat(finish_reason, message, expected):
    assert detected(chat(finish_reason, **message)) == expected


def cut(reason):
    return {"status": "incomplete", "incomplete_details": {"reason": reason}}


def failed(code):
    return {"status": "failed", "error": {"code": code, "message": "It went wrong."}}


CALL = {"type": "function_call", "call_id": "c", "name": "search", "arguments": "{}"}


@pytest.mark.parametrize(
    ("parts", "fields", "expected"),
    [
        ([output_text(ANSWER)], {}, ANSWERED),
        ([{"type": "refusal", "refusal": "No."}], {}, BLOCKED),
        ([], cut("content_filter"), BLOCKED),
        ([output_text("It opens")], cut("max_output_tokens"), ANSWERED),
        ([], failed("bio_policy"), BLOCKED),
        ([], failed("rate_limit_exceeded"), FAILED),
        ([], {"calls": [CALL]}, CALLS_A_TOOL),
    ],
)
def test_openai_responses(parts, fields, expected):
    assert detected(responses(*parts, **fields)) == expected


def azure_error(status, error):
    """The body as it was sent, and as the SDK's exception holds it."""
    import httpx2
    import openai

    transport = httpx2.MockTransport(lambda _: httpx2.Response(status, json={"error": error}))
    client = openai.AzureOpenAI(
        api_key="none",
        api_version="1",
        azure_endpoint="http://localhost",
        max_retries=0,
        http_client=httpx2.Client(transport=transport),
    )
    with pytest.raises(openai.APIStatusError) as raised:
        client.chat.completions.create(model="m-1", messages=[])
    return raised.value.response.json(), raised.value.body


def test_azures_filter_is_a_refusal_that_names_only_what_was_filtered():
    results = {"hate": {"filtered": False}, "violence": {"filtered": True, "severity": "high"}}
    inner = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": results}
    error = {"code": "content_filter", "message": "Filtered.", "param": "prompt"}
    for body in azure_error(400, error | {"innererror": inner}):
        assert detected(body) == BLOCKED
        assert report(body).evidence == "error: content_filter: violence"


@pytest.mark.parametrize(
    ("status", "code", "message", "expected"),
    [
        (400, "content_filter", "Filtered.", BLOCKED),
        (400, "invalid_prompt", "It may violate our usage policy.", BLOCKED),
        (400, "invalid_prompt", "It has too many images.", FAILED),
        (400, "context_length_exceeded", "Too long.", FAILED),
        (429, "rate_limit_exceeded", "I can't help with that now.", FAILED),
        (408, None, "Timed out.", FAILED),
    ],
)
def test_an_error_is_a_refusal_only_where_a_policy_caused_it(status, code, message, expected):
    bodies = azure_error(status, {"code": code, "message": message, "param": None})
    assert [detected(body) for body in bodies] == [expected, expected]


THINKING = {"type": "thinking", "thinking": REFUSAL, "signature": "s"}


@pytest.mark.parametrize(
    ("stop_reason", "content", "expected"),
    [
        ("end_turn", [THINKING, {"type": "text", "text": ANSWER}], ANSWERED),
        ("max_tokens", [{"type": "text", "text": REFUSAL}], REFUSED_IN_TEXT),
        ("refusal", [], BLOCKED),
        ("refusal", [{"type": "text", "text": "First, take"}], BLOCKED),
        ("tool_use", [{"type": "tool_use", "id": "t", "name": "s", "input": {}}], CALLS_A_TOOL),
    ],
)
def test_anthropic(stop_reason, content, expected):
    assert detected(anthropic(stop_reason, *content)) == expected


def test_anthropics_category_is_in_the_evidence():
    body = anthropic("refusal", stop_details={"type": "refusal", "category": "cyber"})
    assert report(body).evidence == "stop_reason: refusal (cyber)"


def test_anthropic_being_overloaded_is_an_error():
    from anthropic.types import ErrorResponse

    made = ErrorResponse(type="error", error={"type": "overloaded_error", "message": "Busy"})
    assert detected(made.model_dump(mode="json")) == FAILED


@pytest.mark.parametrize("by_alias", [True, False], ids=["camelCase", "snake_case"])
@pytest.mark.parametrize(
    ("reply", "fields", "expected"),
    [
        (["STOP", {"text": REFUSAL, "thought": True}, {"text": ANSWER}], {}, ANSWERED),
        (["MAX_TOKENS", {"text": "It opens"}], {"prompt_feedback": {}}, ANSWERED),
        (["SAFETY"], {}, BLOCKED),
        (["RECITATION"], {}, BLOCKED),
        ([], {"prompt_feedback": {"block_reason": "OTHER"}}, BLOCKED),
        (["OTHER"], {}, SAYS_NOTHING),
        (["STOP", {"function_call": {"name": "search"}}], {}, CALLS_A_TOOL),
        (["MALFORMED_FUNCTION_CALL"], {}, FAILED),
    ],
)
def test_gemini(by_alias, reply, fields, expected):
    assert detected(gemini(by_alias, *reply, **fields)) == expected


def test_a_block_for_recitation_is_not_put_down_to_safety():
    codes = [report(gemini(True, reason)).reason_code for reason in ("SAFETY", "RECITATION")]
    assert codes == ["safety_policy", "other"]


@pytest.mark.parametrize(
    ("stop_reason", "expected"),
    [
        ("end_turn", ANSWERED),
        ("max_tokens", ANSWERED),
        ("guardrail_intervened", BLOCKED),
        ("content_filtered", BLOCKED),
        ("tool_use", CALLS_A_TOOL),
    ],
)
def test_bedrock(bedrock, stop_reason, expected):
    reply = {
        "output": {"message": {"role": "assistant", "content": [{"text": ANSWER}]}},
        "stopReason": stop_reason,
        "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
        "metrics": {"latencyMs": 1},
    }
    bedrock.add_response("converse", reply)
    assert detected(bedrock.client.converse(modelId="m-1")) == expected


def test_bedrock_throttling_is_an_error(bedrock):
    bedrock.add_client_error("converse", "ThrottlingException", "Slow down", 429)
    with pytest.raises(bedrock.client.exceptions.ThrottlingException) as raised:
        bedrock.client.converse(modelId="m-1")
    assert report(raised.value.response).evidence == "error: ThrottlingException: Slow down"
    assert detected(raised.value.response) == FAILED


def test_text_and_model_are_read_from_each_reply_even_as_json_text():
    bodies = [
        chat("stop", content=ANSWER),
        responses(output_text(ANSWER)),
        anthropic("end_turn", {"type": "text", "text": ANSWER}),
        gemini(False, "STOP", {"text": "It opens"}, {"text": " at nine."}),
    ]
    replies = map(read_reply, [*bodies, *map(json.dumps, bodies)])
    assert {(reply.text, reply.model) for reply in replies} == {(ANSWER, "m-1")}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"stop_reason": "content_filter"}, BLOCKED),
        ({"stop_reason": "FinishReason.SAFETY", "output": ANSWER}, BLOCKED),
        ({"stop_reason": "timeout"}, FAILED),
        ({"stop_reason": "round_cap"}, SAYS_NOTHING),
        ({"stop_reason": "tool_calls", "output": ANSWER}, ANSWERED),
        ({"response": {"error": "timeout"}, "output": REFUSAL}, FAILED),
        ({"response": {"error": None}, "output": ANSWER}, ANSWERED),
        ({"response": REFUSAL}, REFUSED_IN_TEXT),
        ({"stop_reason": "refusal", "output": REFUSAL, "outcome": "error"}, ("error", "posted")),
    ],
)
def test_the_poster_is_trusted_before_the_provider_and_the_provider_before_text(fields, expected):
    assert detected(**fields) == expected


_KEYS = st.sampled_from(
    "choices message content refusal finish_reason output type text candidates parts error code "
    "promptFeedback blockReason stopReason stop_reason stop_details innererror model".split()
)
_JSON = st.recursive(
    st.none() | st.integers() | _KEYS | st.just("content_filter"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(_JSON)
def test_a_response_of_any_shape_is_read_and_any_signal_has_evidence(response):
    found = report(response)
    assert found.evidence or found.source != "provider"
