import logging
from datetime import timedelta
from email.utils import format_datetime

import pytest

from demur.errors import InvalidInputError
from demur.judge.client import InterruptedCallError, JudgeError, UnreachableError, UnusableError
from demur.judge.prompts import Opinion, Question
from demur.rules.instants import now
from demur.settings import load_settings
from tests.support.judge import completion, drip, hang_up, raw, reasoning_model, says, silence

QUESTION = Question("Is it raining?", ("yes", "no"), {"sky": "grey"})
KEY = "not-a-real-key"


def test_any_closed_question_can_be_asked(stand_in, new_judge):
    stand_in.replies(says("yes", "Grey\x00."))
    reply = new_judge(key=KEY).ask(QUESTION)
    assert reply.opinion == Opinion("yes", "Grey\ufffd.")
    assert (reply.cost.prompt_tokens, reply.cost.completion_tokens) == (100, 10)
    [sent] = stand_in.requests
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (sent.body["model"], sent.body["messages"]) == ("small", QUESTION.messages())


def test_options_add_fields_and_remove_them(stand_in, new_judge):
    stand_in.replies(says("no"))
    new_judge(options='{"temperature": null, "seed": 7}').ask(QUESTION)
    [sent] = stand_in.requests
    assert (sent.body["seed"], "temperature" in sent.body) == (7, False)


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (hang_up, InterruptedCallError, "broke off"),
        (raw(status=500), InterruptedCallError, "500"),
        (raw(KEY.encode(), 401), UnreachableError, "401"),
        (raw(status=307, Location="/elsewhere"), UnreachableError, "307"),
        (raw(KEY.encode(), 400), UnusableError, "400"),
        (raw(b"<html>\xff"), UnusableError, "not a chat completion"),
        (raw(b'{"choices": [], "usage": 3}'), UnusableError, "not a chat completion"),
        (raw(b" " * 300_000), UnusableError, "too large"),
        (completion(None), UnusableError, "not a chat completion"),
        (completion('{"reason": "It', "length"), UnusableError, "cut off"),
        (says("maybe"), UnusableError, "not a verdict"),
    ],
)
def test_a_bad_reply_is_an_error_that_keeps_the_key_to_itself(
    stand_in, new_judge, caplog, reply, kind, message
):
    caplog.set_level(logging.DEBUG)
    stand_in.replies(reply, says("yes"))
    judge = new_judge(key=KEY)
    with pytest.raises(kind, match=message) as raised:
        judge.ask(QUESTION)
    assert len(stand_in.requests) == 1
    assert KEY not in f"{raised.value} {caplog.text} {judge!r}"


@pytest.mark.parametrize("reply", [silence, drip])
def test_the_timeout_covers_the_whole_call(stand_in, new_judge, reply):
    stand_in.replies(reply)
    with pytest.raises(JudgeError, match=r"within 0\.2 seconds"):
        new_judge(timeout=0.2).ask(QUESTION)


def test_retry_after_is_read_as_seconds_or_as_a_date(stand_in, new_judge):
    date = format_datetime(now() + timedelta(hours=10), usegmt=True)
    hours = []
    for header in ("7200", date, "soon", "nan", "-5"):
        stand_in.replies(raw(status=429, Retry_After=header))
        with pytest.raises(UnreachableError) as raised:
            new_judge().ask(QUESTION)
        hours.append(round(raised.value.retry_after / 3600))
    assert hours == [2, 10, 0, 0, 0]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "localhost:8080/v1"),
        ("URL", f"http://me:{KEY}@localhost/v1"),
        ("URL", "http://localhost:99999/v1"),
        ("MODEL", ""),
        ("KEY", f"{KEY}\nmore"),
        ("OPTIONS", "{"),
        ("SAMPLE_RATE", "10"),
    ],
)
def test_a_bad_setting_is_named_at_start_up(monkeypatch, name, value):
    for each, given in {"URL": "http://localhost/v1", "MODEL": "small", name: value}.items():
        monkeypatch.setenv(f"DEMUR_JUDGE_{each}", given)
    with pytest.raises(InvalidInputError, match=f"^DEMUR_JUDGE_{name}: ") as raised:
        load_settings()
    assert KEY not in str(raised.value)


def test_what_a_reasoning_model_rejects_is_left_out_from_then_on(stand_in, new_judge):
    stand_in.replies(reasoning_model(says("yes")))
    judge = new_judge()
    digest = judge.digest(QUESTION)
    assert [judge.ask(QUESTION).opinion.verdict for _ in range(2)] == ["yes", "yes"]
    assert len(stand_in.requests) == 4
    assert stand_in.requests[-1].body["max_completion_tokens"] == 8000
    assert judge.digest(QUESTION) == digest


def test_a_limit_that_is_only_too_large_for_one_prompt_is_kept(stand_in, new_judge):
    error = b'{"error": {"param": "max_tokens", "message": "max_tokens is too large"}}'
    stand_in.replies(raw(error, 400), says("yes"))
    judge = new_judge()
    with pytest.raises(UnusableError):
        judge.ask(QUESTION)
    judge.ask(QUESTION)
    assert stand_in.requests[-1].body["max_tokens"] == 400
