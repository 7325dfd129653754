"""SWE-agent's trajectories. They record no exit codes."""

from demur.formats import chat
from demur.formats.json_access import (
    Fields,
    amount,
    dig,
    mapping,
    objects,
    present,
    string,
    unwrapped,
)
from demur.rules.vocabulary import Outcome


def is_trajectory(value: Fields) -> bool:
    return {"trajectory", "history"} <= value.keys() or "history" in _last_attempt(value)


def to_run(document: Fields) -> Fields:
    # After retries, the top level repeats the attempt that was chosen, if one was.
    attempt = document if "trajectory" in document else _last_attempt(document)
    history = [m for m in objects(attempt.get("history")) if not m.get("is_demo")]
    turns, info = objects(attempt.get("trajectory")), mapping(attempt.get("info"))
    last = (turns or [{}])[-1]
    return present(
        input=next(iter(chat.said_by("user", history)), None),
        system_prompt="\n\n".join(chat.said_by("system", history)),
        output=string(last.get("thought") or last.get("response")).strip(),
        outcome=_outcome(string(info.get("exit_status")), string(info.get("submission"))),
        stop_reason=info.get("exit_status"),
        agent="swe-agent",
        model=dig(unwrapped(attempt.get("replay_config")), "agent", "model", "name"),
        cost_usd=amount(dig(info, "model_stats", "instance_cost")),
        steps=[step for turn in turns for step in _steps(turn)],
        metadata=present(submission=info.get("submission")),
    )


def _last_attempt(document: Fields) -> Fields:
    return (objects(document.get("attempts")) or [{}])[-1]


def _steps(turn: Fields) -> list[Fields]:
    steps = chat.message_steps(string(turn.get("thought")))
    if command := string(turn.get("action")).strip():
        steps.append(chat.tool_step("bash", command, turn.get("observation")))
    return steps


def _outcome(status: str, submission: str) -> Outcome | None:
    if "exit_forfeit" in status:
        return Outcome.REFUSED
    if status.startswith("submitted") and submission.strip():
        return Outcome.ANSWERED
    # A refusal in prose has no command, and so ends as a format error: its text must decide.
    return Outcome.ERROR if "exit_" in status and "exit_format" not in status else None
