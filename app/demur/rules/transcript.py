"""What was said in a run, whether it was posted as plain fields, chat messages or a raw reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from demur.rules.documents import read_passages
from demur.rules.messages import Message, final_message, read_messages
from demur.rules.providers import StopSignal, read_reply, signal_of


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
    # What the last of the posted messages says of the outcome, if that message is the reply.
    signal: StopSignal | None = None

    @property
    def is_follow_up(self) -> bool:
        """An agent's opening greeting does not make the first question a follow-up."""
        roles = [turn.role for turn in self.earlier_turns]
        return "user" in roles and "assistant" in roles[roles.index("user") :]


def read_transcript(posted: Mapping[str, Any], borrowed_input: str | None = None) -> Transcript:
    """Plain fields come first. The response, the messages and the golden item fill any gaps."""
    given = posted.get("input") if (posted.get("input") or "").strip() else None
    question, earlier, last, system = _read_messages(posted.get("messages"), given)
    output = _output(posted, last)
    return Transcript(
        input=given or question or borrowed_input,
        output=output,
        reason=posted.get("reason"),
        context=read_passages(posted.get("context")),
        system_prompt=posted.get("system_prompt") or system or None,
        earlier_turns=tuple(Turn(message.role, message.text) for message in earlier),
        signal=signal_of(last) if last and (output or "") in ("", last.reply) else None,
    )


def _read_messages(
    posted: object, given: str | None
) -> tuple[str | None, list[Message], Message | None, str]:
    """The question, the turns before it, the last message after it, and the system prompt."""
    if not posted:
        return None, [], None, ""
    messages = read_messages(posted)
    dialogue = [m for m in messages if m.text and m.role in ("user", "assistant")]
    asked = max((i for i, turn in enumerate(dialogue) if turn.role == "user"), default=None)
    system = "\n\n".join(m.text for m in messages if m.text and m.role == "system")
    if asked is None or (given and _is_history(dialogue, asked, given)):
        return None, dialogue, None, system
    return dialogue[asked].text, dialogue[:asked], final_message(messages), system


def _output(posted: Mapping[str, Any], last: Message | None) -> str | None:
    output: str | None = posted.get("output", (last.reply or None) if last else None)
    if (posted.get("output") or "").strip():
        return output
    return read_reply(posted.get("response")).text or output


def _is_history(dialogue: list[Message], asked: int, given_input: str) -> bool:
    """Whether the messages end with an earlier, finished exchange, before the posted input."""
    return asked < len(dialogue) - 1 and given_input.strip() not in dialogue[asked].text
