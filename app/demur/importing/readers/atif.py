"""The Agent Trajectory Interchange Format, which Harbor writes. It states no outcome."""

from demur.formats import chat
from demur.formats.json_access import Fields, amount, dig, objects, present, string


def is_trajectory(value: Fields) -> bool:
    return string(value.get("schema_version")).startswith("ATIF-")


def to_run(document: Fields) -> Fields:
    turns = objects(document.get("steps"))
    # Turns copied from an earlier trajectory still hold the task, but were not taken in this one.
    own = [t for t in turns if t.get("source") == "agent" and not t.get("is_copied_context")]
    last = (own or [{}])[-1]
    return present(
        input=_first_from("user", turns),
        system_prompt=_first_from("system", turns[:1]),
        output=chat.text_of(last.get("message")),
        agent=dig(document, "agent", "name"),
        model=dig(document, "agent", "model_name") or last.get("model_name"),
        started_at=next(filter(None, (turn.get("timestamp") for turn in turns)), None),
        cost_usd=amount(dig(document, "final_metrics", "total_cost_usd")),
        steps=[step for turn in own for step in _steps(turn)],
        metadata=present(
            session_id=document.get("session_id"), agent_version=dig(document, "agent", "version")
        ),
    )


def _first_from(source: str, turns: list[Fields]) -> str | None:
    texts = (chat.text_of(turn.get("message")) for turn in turns if turn.get("source") == source)
    return next(filter(None, texts), None)


def _steps(turn: Fields) -> list[Fields]:
    steps = chat.message_steps(chat.text_of(turn.get("message")))
    calls, results = objects(turn.get("tool_calls")), objects(dig(turn, "observation", "results"))
    for call in calls:
        # A result that names no call is the terminal's content after the last call.
        owners = (call.get("tool_call_id"), *([None] if call is calls[-1] else []))
        its = [result for result in results if result.get("source_call_id") in owners]
        output = "\n".join(chat.text_of(result.get("content")) for result in its)
        code = _exit_code(its[-1]) if its else None
        steps.append(chat.tool_step(call.get("function_name"), call.get("arguments"), output, code))
    return steps


def _exit_code(result: Fields) -> object:
    """The format has no field for it, but an agent may add one."""
    codes = (dig(result, "extra", name) for name in ("exit_code", "returncode", "return_code"))
    return next((code for code in codes if code is not None), None)
