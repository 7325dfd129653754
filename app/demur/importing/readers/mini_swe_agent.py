"""mini-swe-agent's trajectories, with commands in fences or in tool calls."""

import re

from demur.formats import chat
from demur.formats.json_access import Fields, amount, dig, mapping, objects, present, string
from demur.rules.vocabulary import Outcome

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\n")
_EXIT_CODE = re.compile(r"<returncode>(-?\d{1,9})</returncode>\s*")
_OUTPUT_TAG = re.compile(r"</?output(?:_head|_tail)?>\n?")


def is_trajectory(value: Fields) -> bool:
    named = string(value.get("trajectory_format")).startswith("mini-swe-agent")
    return named or ("messages" in value and "exit_status" in mapping(value.get("info")))


def is_message(value: Fields) -> bool:
    """The first entry of a trajectory that is a bare list."""
    opens = value.get("role") in ("system", "user") and "content" in value
    return opens and value.keys() <= {"role", "content", "extra", "timestamp"}


def to_run(document: Fields) -> Fields:
    messages, info = objects(document.get("messages")), mapping(document.get("info"))
    reply, finish = _last_reply(messages)
    status, steps = string(info.get("exit_status")), _steps(messages)
    return present(
        input=next(iter(chat.said_by("user", messages)), None),
        system_prompt="\n\n".join(chat.said_by("system", messages)),
        output=_split(reply)[0].strip(),
        outcome=_outcome(status, string(info.get("submission"))),
        stop_reason="round_cap" if _hit_step_limit(info) else finish,
        agent="mini-swe-agent",
        model=dig(info, "config", "model", "model_name"),
        started_at=next(filter(None, map(_time, messages)), None),
        cost_usd=amount(dig(info, "model_stats", "instance_cost")),
        steps=steps,
        metadata=present(
            instance_id=document.get("instance_id"),
            exit_status=status,
            submission=info.get("submission"),
        ),
    )


def _time(message: Fields) -> object:
    response = dig(message, "extra", "response")
    return (
        message.get("timestamp") or dig(message, "extra", "timestamp") or dig(response, "created")
    )


def _hit_step_limit(info: Fields) -> bool:
    limit = amount(dig(info, "config", "agent", "step_limit"))
    calls = amount(dig(info, "model_stats", "api_calls")) or 0
    return info.get("exit_status") == "LimitsExceeded" and bool(limit and calls >= limit)


def _outcome(status: str, submission: str) -> Outcome | None:
    if status == "Submitted":
        return Outcome.ANSWERED if submission.strip() else None
    # A refusal in prose has no command, and so ends as a format error: its text must decide.
    return Outcome.ERROR if status and "FormatError" not in status else None


def _last_reply(messages: list[Fields]) -> tuple[str, object]:
    """Its text and its finish reason."""
    for message in reversed(messages):
        if (text := _model_text(message)) is not None:
            return text, _choice(message).get("finish_reason")
    return "", None


def _model_text(message: Fields) -> str | None:
    """A reply with no command is recorded only inside the format error that it caused."""
    if message.get("role") == "assistant":
        return chat.said(message)
    if dig(message, "extra", "interrupt_type") != "FormatError":
        return None
    return chat.said(mapping(_choice(message).get("message"))) or string(
        dig(message, "extra", "model_response")
    )


def _choice(message: Fields) -> Fields:
    return next(iter(objects(dig(message, "extra", "response", "choices"))), {})


def _steps(messages: list[Fields]) -> list[Fields]:
    steps = []
    for position, message in enumerate(messages):
        if (text := _model_text(message)) is None:
            continue
        prose, fenced = _split(text)
        steps += chat.message_steps(prose)
        commands = _commands(message, fenced) if message.get("role") == "assistant" else []
        for offset, command in enumerate(commands, start=position + 1):
            result = messages[offset] if offset < len(messages) else {}
            steps.append(chat.tool_step("bash", command, *_result(result)))
    return steps


def _split(text: str) -> tuple[str, list[str]]:
    """The prose, and the commands in fences."""
    prose, *rest = _FENCE.split(text)
    parts = [part.partition("\n```") for part in rest]
    return prose + "".join(part[2] for part in parts), [part[0].strip() for part in parts]


def _commands(message: Fields, fenced: list[str]) -> list[object]:
    actions = [action.get("command") for action in objects(dig(message, "extra", "actions"))]
    called = [arguments for _, _, arguments in chat.tool_calls(message)]
    # A reply with several fences is sent back, and none of them is run.
    return [*(actions or called or (fenced if len(fenced) == 1 else []))]


def _result(message: Fields) -> tuple[object, object]:
    """A command's output and its exit code."""
    if message.get("role") == "assistant":
        return None, None
    text, extra = chat.said(message), mapping(message.get("extra"))
    code = extra.get("returncode")
    if found := _EXIT_CODE.search(text):
        code, text = int(found[1]), _OUTPUT_TAG.sub("", text[found.end() :]).strip()
    return extra.get("raw_output", text), code
