"""What was said in a run, whether it was posted as plain fields, chat messages or a raw reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from demur.rules.providers import read_reply
from demur.rules.text import passages

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}


@dataclass(frozen=True)
class Turn:
    role: str
    text: str


@dataclass(frozen=True)
class Transcript:
    input: str | None = None
    output: str | None = None
    reason: str | None = None
    context: list[str] | None = None
    system_prompt: str | None = None
    earlier_turns: tuple[Turn, ...] = ()

    @property
    def is_follow_up(self) -> bool:
        """An agent's opening greeting does not make the first question a follow-up."""
        roles = [turn.role for turn in self.earlier_turns]
        return "user" in roles and "assistant" in roles[roles.index("user") :]


def read_transcript(posted: Mapping[str, Any], borrowed_input: str | None = None) -> Transcript:
    """Plain fields come first. The response, the messages and the golden item fill any gaps."""
    given = posted.get("input") if (posted.get("input") or "").strip() else None
    question, earlier, replies, system = _read_messages(posted.get("messages"), given)
    return Transcript(
        input=given or question or borrowed_input,
        output=_output(posted, replies),
        reason=posted.get("reason"),
        context=passages(posted.get("context")),
        system_prompt=posted.get("system_prompt") or system or None,
        earlier_turns=tuple(earlier),
    )


def _read_messages(
    messages: list[Mapping[str, Any]] | None, given: str | None
) -> tuple[str | None, list[Turn], list[Turn], str]:
    """The question, the turns before it and after it, and the system prompt."""
    if not messages:
        return None, [], [], ""
    turns = [turn for turn in map(_turn, messages) if turn.text.strip()]
    dialogue = [turn for turn in turns if turn.role in ("user", "assistant")]
    asked = max((i for i, turn in enumerate(dialogue) if turn.role == "user"), default=None)
    system = "\n\n".join(turn.text for turn in turns if turn.role == "system")
    if asked is None or (given and _is_history(dialogue, asked, given)):
        return None, dialogue, [], system
    return dialogue[asked].text, dialogue[:asked], dialogue[asked + 1 :], system


def _output(posted: Mapping[str, Any], replies: list[Turn]) -> str | None:
    output: str | None = posted.get("output", replies[-1].text if replies else None)
    if (posted.get("output") or "").strip():
        return output
    return read_reply(posted.get("response")).text or output


def _is_history(dialogue: list[Turn], asked: int, given_input: str) -> bool:
    """Whether the messages end with an earlier, finished exchange, before the posted input."""
    return asked < len(dialogue) - 1 and given_input.strip() not in dialogue[asked].text


def _turn(message: Mapping[str, Any]) -> Turn:
    role = str(message.get("role") or message.get("type") or "").lower()
    text = _text(message.get("content", message.get("parts"))) or _text(message.get("refusal"))
    return Turn(_ROLES.get(role, role), text)


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict) and isinstance(content.get("text"), str):
        return str(content["text"])
    return ""
