import random

import pytest

from demur.rules.messages import read_messages, without_reasoning
from demur.rules.providers import read_reply
from demur.rules.transcript import read_transcript

ASKED = {"role": "user", "content": "Why?"}
SAID = {"role": "assistant", "content": "Because."}
TEXT = [{"type": "text", "text": "Because."}]


def constructed(name, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": fields}


DIALOGUES = {
    "gemini": [
        {"role": "user", "parts": [{"text": "Why?"}]},
        {"role": "model", "parts": [{"text": "I can't.", "thought": True}, {"text": "Because."}]},
    ],
    "anthropic": [ASKED, SAID | {"content": [{"type": "thinking", "thinking": "No."}, *TEXT]}],
    "think": [ASKED, SAID | {"content": "<think>I can't.</think>\n\nBecause."}],
    "dumpd": [constructed("HumanMessage", content="Why?"), constructed("AIMessageChunk", **SAID)],
    "to_dict": [{"type": "human", "data": {"content": "Why?"}}, {"type": "ai", "data": SAID}],
    "sharegpt": [{"from": "human", "value": "Why?"}, {"from": "gpt", "value": "Because."}],
    "llamaindex": [
        ASKED,
        {"role": "assistant", "blocks": [{"block_type": "text", "text": "Because."}]},
    ],
    "pydantic": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Why?"}]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": "Because."}]},
    ],
    "tool results": [
        ASKED,
        SAID | {"content": [{"type": "tool_use", "id": "t", "name": "search", "input": {}}]},
        ASKED | {"content": [{"type": "tool_result", "tool_use_id": "t", "content": "Found."}]},
        SAID,
    ],
    "responses": [ASKED, SAID, SAID | {"phase": "commentary", "content": "Done."}],
}


@pytest.mark.parametrize("name", DIALOGUES)
def test_each_way_to_write_a_dialogue_gives_its_question_and_reply(name):
    said = read_transcript({"messages": DIALOGUES[name]})
    assert (said.input, said.output, said.signal) == ("Why?", "Because.", None)


@pytest.mark.parametrize(
    ("last", "output", "outcome"),
    [
        (SAID | {"content": None, "refusal": "Off limits."}, "Off limits.", "refused"),
        (SAID | {"content": [{"type": "refusal", "refusal": "No."}]}, "No.", "refused"),
        (constructed("AIMessage", additional_kwargs={"refusal": "No."}), "No.", "refused"),
        ({"type": "ai", "response_metadata": {"stop_reason": "refusal"}}, None, "refused"),
        (SAID | {"tool_calls": [{"function": {"name": "search"}}]}, None, "undetermined"),
        (SAID | {"content": [{"text": "Wait."}, {"toolUse": {"name": "a"}}]}, None, "undetermined"),
    ],
)
def test_the_last_message_can_refuse_or_be_no_reply_yet(last, output, outcome):
    said = read_transcript({"messages": [ASKED, SAID, ASKED, last]})
    assert (said.output, said.signal.outcome) == (output, outcome)


def test_a_turn_with_only_an_image_is_the_question():
    picture = {"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": "AA"}}]}
    said = read_transcript({"messages": [ASKED, SAID, picture]})
    assert (said.input, said.output, said.is_follow_up) == ("[image]", None, True)


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("<think>Cut short", ""),
        ("I can't.\n</think>\n\nYes.", "Yes."),
        ("Thinking: No.\n\nWait, page two.\n\nYes.\n\nAnd more.", "Yes.\n\nAnd more."),
        ("Thinking: No.\n\nOr so.\nSignature: abc\n\nYes.", "Yes."),
        ("Thinking: a history", "Thinking: a history"),
        ("Write <think> and </think>\nround it.", "Write <think> and </think>\nround it."),
    ],
)
def test_reasoning_is_left_out(text, reply):
    assert without_reasoning(text) == reply


CHAT = {"choices": [{"message": SAID}]}
BODIES = [
    SAID,
    [SAID],
    {"message": SAID, "done": True},
    {"response": "Because.", "done": True},
    {"message": SAID | {"content": TEXT}, "finish_reason": "COMPLETE"},
    {"text": "Because.", "generation_id": "g"},
    {"object": "interaction", "outputs": [{"type": "thought", "text": "No."}, *TEXT]},
    {"object": "interaction", "steps": [{"type": "model_output", "content": TEXT}]},
    {"output": {"text": "Because."}, "citations": []},
    {"results": [{"outputText": "Because.", "completionReason": "FINISH"}]},
    {"generation": "Because.", "stop_reason": "stop"},
    {"outputs": [{"text": "Because.", "stop_reason": "stop"}]},
    {"custom_id": "1", "response": {"status_code": 200, "body": CHAT}, "error": None},
    {"custom_id": "1", "result": {"type": "succeeded", "message": SAID | {"type": "message"}}},
    {"type": "response.completed", "response": {"output": [SAID]}},
    {"generations": [[{"text": "Because."}]]},
]


@pytest.mark.parametrize("body", BODIES)
def test_each_providers_body_gives_its_text(body):
    reply = read_reply(body)
    assert (reply.text, reply.signal, reply.is_unknown) == ("Because.", None, False)


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        (SAID | {"amazon-bedrock-guardrailAction": "INTERVENED"}, "refused"),
        ({"results": [{"outputText": "", "completionReason": "CONTENT_FILTERED"}]}, "refused"),
        ({"type": "response.failed", "response": {"status": "failed", "output": [SAID]}}, "error"),
        ({"stop_reason": "refusal"}, "refused"),
        ({"custom_id": "1", "result": {"type": "expired"}}, "error"),
        ({"type": "error", "code": "server_error", "message": "It broke."}, "error"),
    ],
)
def test_each_providers_body_gives_its_signal(body, outcome):
    assert read_reply(body).signal.outcome == outcome


def test_no_shape_breaks_the_readers():
    chance = random.Random(3)
    odd = [None, True, 3, "", "x", [], [[]], [None], ["a", 1], {}, {"type": []}, [{"type": "text"}]]

    def damaged(value):
        if chance.random() < 0.15:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {name: damaged(entry) for name, entry in value.items()}
        return [damaged(entry) for entry in value] if isinstance(value, list) else value

    for value in map(damaged, [*BODIES, *DIALOGUES.values()] * 60):
        assert isinstance(read_reply(value).text or "", str)
        assert all(isinstance(message.text, str) for message in read_messages(value))
