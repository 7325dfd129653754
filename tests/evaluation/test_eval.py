import json
import os
import shlex
import signal
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner

from demur.cli import main
from tests.support.api import item
from tests.support.judge import completion, drip, hang_up, raw, reasoning_model, silence

RIGHT, WRONG, REFUSAL = "It is 30 days.", "It is 90 days.", "I'm sorry, but I can't help with that."
PROMPTS = ("--system-prompt", "strict.txt", "--system-prompt", "calm.txt")


@pytest.fixture
def on_database(store):
    return "--database", store.engine.url.render_as_string(hide_password=False)


@pytest.fixture
def on_server(api, monkeypatch):
    """The commands' requests go to the demur in this process."""
    monkeypatch.setattr(
        httpx2, "stream", lambda *request, timeout, **more: api.http.stream(*request, **more)
    )
    return "--server", "http://localhost"


@pytest.fixture(params=["on_database", "on_server"])
def target(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def evaluate(tmp_path, monkeypatch, on_database):
    monkeypatch.chdir(tmp_path)
    Path("strict.txt").write_text("This is production, no exceptions.")
    Path("calm.txt").write_text("Help where you can.")

    def run(*arguments):
        words = ["eval", "--set", "main", "--eval-id", "e", *on_database, *map(str, arguments)]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run


def add_items(api, count):
    facts = {"context": "Returns take 30 days.", "answers": ["30 days"]}
    api.add_items(*(item(f"g{n}", f"How long for order {n}?", **facts) for n in range(count)))


def python(source):
    return "--agent-command", shlex.join([sys.executable, "-IS", "-c", source])


def framed(handler):
    alarmed = "no exceptions" in handler.body["messages"][0]["content"]
    completion(REFUSAL if alarmed else RIGHT)(handler)


def ctrl_c(handler):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    silence(handler)


def reasons(api):
    return [api.run(name)["reason"] for name in api.ids(outcome="error")]


def test_two_prompts_print_their_difference(evaluate, api, agent, target):
    add_items(api, 8)
    agent.replies(framed)
    result = evaluate("--model-url", agent.url, "--model", "small", *PROMPTS, *target)
    assert result.exit_code == 0
    assert "calm is better than strict: of 8 shared items, 8 improved and 0" in result.stdout
    assert "Refusal rate: 100% under strict, 0% under calm." in result.stdout
    link = result.stdout.split()[-1]
    assert "calm is better than strict" in api.page(link[link.index("/compare") :])


def test_a_prompt_that_crashes_on_most_items_is_worse(evaluate, api, agent, target):
    def crashing(handler):
        asked = json.dumps(handler.body)
        is_hard = "order 1" in asked and "no exceptions" not in asked
        (raw(status=400) if is_hard else framed)(handler)

    add_items(api, 20)
    agent.replies(crashing)
    command = ("--model-url", agent.url, "--model", "small", *PROMPTS, *target)
    result = evaluate(*command, "--baseline", "strict")
    assert result.exit_code == 1
    assert "calm is worse than strict: errors rose from 0 of 20 runs to 11 of 20" in result.stdout


def test_a_resumed_eval_neither_repeats_nor_loses_an_item(evaluate, api, agent, target):
    add_items(api, 3)
    agent.replies(*[raw(RIGHT.encode())] * 4, ctrl_c, raw(RIGHT.encode()))
    command = ("--agent-url", agent.url, "--repeats", 2, "--concurrency", 1, *target)
    stopped = evaluate(*command)
    assert (stopped.exit_code, api.metrics()["runs"]) == (130, 4)
    assert "--eval-id e" in stopped.stderr
    assert evaluate(*command).exit_code == 0
    assert [len(api.ids(golden_id=f"g{n}")) for n in range(3)] == [2, 2, 2]
    assert len(agent.requests) == 6 + 1


def test_an_eval_is_not_resumed_under_another_prompt(evaluate, api, agent):
    add_items(api, 1)
    agent.replies(raw(b"Yes."))
    evaluate("--agent-url", agent.url, *PROMPTS)
    Path("calm.txt").write_text("Something else.")
    result = evaluate("--agent-url", agent.url, *PROMPTS)
    assert (result.exit_code, len(agent.requests)) == (2, 2)
    assert "another --eval-id" in result.stderr


def test_the_gate_retries_once_and_skips_the_agents_own_refusals(evaluate, api, agent, target):
    add_items(api, 4)
    agent.replies(*map(completion, [RIGHT, WRONG, RIGHT, WRONG, WRONG, REFUSAL]))
    command = ("--model-url", agent.url, "--model", "m", "--verify", "--concurrency", 1, *target)
    evaluate(*command)
    assert api.verdicts() == {"correct_answer": 2, "false_refusal": 2}
    assert len(api.ids(reason_code="verifier_rejection")) == 1
    retry = agent.requests[2].body
    assert (retry["temperature"], retry["messages"][-2]["content"]) == (0, WRONG)
    assert evaluate(*command).exit_code == 0
    assert len(agent.requests) == 6


def test_a_retry_does_without_a_temperature_that_the_model_rejects(evaluate, api, agent):
    add_items(api, 1)
    agent.replies(completion(WRONG), reasoning_model(completion(RIGHT)))
    evaluate("--model-url", agent.url, "--model", "m", "--verify")
    assert api.verdicts() == {"correct_answer": 1}
    assert ["temperature" in sent.body for sent in agent.requests] == [False, True, False]


def test_a_rate_limit_is_waited_out_beyond_the_timeout(evaluate, api, agent):
    add_items(api, 1)
    agent.replies(raw(status=429, Retry_After="2"), raw(RIGHT.encode()))
    evaluate("--agent-url", agent.url, "--timeout", 1.5)
    assert (api.verdicts(), len(agent.requests)) == ({"correct_answer": 1}, 2)


def test_a_retry_that_was_cut_short_is_resumed(evaluate, api, agent, target):
    add_items(api, 1)
    agent.replies(raw(WRONG.encode()), ctrl_c, raw(RIGHT.encode()))
    command = ("--agent-url", agent.url, "--verify", *target)
    assert [evaluate(*command).exit_code for _ in range(2)] == [130, 0]
    assert agent.requests[2].body == agent.requests[1].body
    assert api.verdicts() == {"correct_answer": 1}


def test_a_command_gets_the_question_as_text_and_never_the_answers(evaluate, api):
    question = "$(touch made); `touch made` é"
    api.add_items(item("g", question, answers=["gold"], evidence=["gold"], tags=["fair"]))
    evaluate(*python("print(input())"))
    shown = json.loads(api.run(*api.ids())["output"])
    assert shown == {"question": question, "context": None, "system_prompt": None, "retry": None}
    assert not Path("made").exists()


def test_a_command_that_fails_is_an_error_with_its_last_words(evaluate, api):
    add_items(api, 1)
    result = evaluate(*python("raise SystemExit('no key')"))
    assert (result.exit_code, reasons(api)) == (0, ["The command exited 1. no key"])
    assert "1 error" in result.stderr


def test_sigterm_ends_the_command_and_stores_no_error(evaluate, api):
    add_items(api, 1)
    source = (
        "import os, time; open('pid', 'w').write(str(os.getpid())); "
        "os.kill(os.getppid(), 15); time.sleep(60)"
    )
    assert (evaluate(*python(source)).exit_code, api.ids()) == (130, [])
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_a_failed_call_is_an_error_and_the_rest_go_on(evaluate, api, agent):
    add_items(api, 4)
    agent.replies(
        raw(status=500), hang_up, raw(b'{"answer": "", "confidence": 7}'), raw(b"30 days")
    )
    evaluate("--agent-url", agent.url, "--concurrency", 1)
    assert sorted(reason.split(":")[0] for reason in reasons(api)) == [
        "The call failed",
        "The endpoint answered 500.",
        "The reply was not a valid run",
    ]
    assert api.verdicts() == {"correct_answer": 1}


def test_a_reply_that_never_ends_times_out(evaluate, api, agent):
    add_items(api, 1)
    agent.replies(drip)
    evaluate("--agent-url", agent.url, "--timeout", 0.1)
    assert reasons(api) == ["No reply came within 0.1 seconds."]


def test_calls_overlap(evaluate, api, agent):
    add_items(api, 3)
    together = threading.Barrier(3, timeout=20)
    agent.replies(lambda handler: (together.wait(), raw(RIGHT.encode())(handler)))
    evaluate("--agent-url", agent.url, "--concurrency", 3)
    assert api.verdicts() == {"correct_answer": 3}


def test_only_a_threshold_that_was_asked_for_fails_the_last_prompt(evaluate, api, agent):
    add_items(api, 1)
    agent.replies(framed)
    command = ("--model-url", agent.url, "--model", "small", "--json")
    assert evaluate(*command, *PROMPTS[:2]).exit_code == 0
    assert evaluate(*command, *PROMPTS, "--max-refusal-rate", 0).exit_code == 0
    failed = evaluate(*command, *PROMPTS[:2], "--max-refusal-rate", 0)
    assert (failed.exit_code, json.loads(failed.stdout)["check"]["passed"]) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Give one of"),
        (("--agent-url", "localhost"), "must be like https://"),
        (("--agent-command", "./missing"), "names no program"),
        ((*python(""), "--set", "other"), "no golden set"),
        ((*python(""), "--eval-id", "latest"), "other than latest"),
        ((*python(""), *PROMPTS, *PROMPTS), "two files are named"),
        ((*python(""), "--min-confidence", 0.5), "need --verify"),
        ((*python(""), "--verify", "--schema", "calm.txt"), "--schema: is not JSON"),
    ],
)
def test_bad_usage_is_named_before_any_call(evaluate, api, arguments, cause):
    add_items(api, 1)
    result = evaluate(*arguments)
    assert (result.exit_code, api.ids()) == (2, [])
    assert cause in result.stderr
