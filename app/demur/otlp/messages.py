"""Chat messages in a span's attributes, in each of the shapes that instrumentations give them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from demur.formats.payloads import parsed
from demur.rules.messages import Message, read_message, read_messages

# What OpenInference writes in place of content that it was told to hide.
_HIDDEN = "__REDACTED__"
_NUMBERED = re.compile(r"([0-9]{1,9})\.(.+)", re.DOTALL)
_EVENTS = {
    "input": re.compile(r"gen_ai\.(system|user|assistant|tool)\.message"),
    "output": re.compile(r"gen_ai\.choice()"),
}


def as_text(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value) if str(value).strip() and value != _HIDDEN else None


def unpacked(value: Any) -> Any:
    """Attributes are mostly strings, so an object or a list travels as JSON inside one."""
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "["))):
        return None if value == _HIDDEN else value
    return parsed(value)


def numbered(attributes: Mapping[str, Any], prefix: str) -> list[dict[str, Any]]:
    """The list that was flattened into `prefix.0.name`, `prefix.1.name` and so on."""
    entries: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for name, value in attributes.items():
        if name.startswith(f"{prefix}.") and (place := _NUMBERED.fullmatch(name, len(prefix) + 1)):
            entries[int(place[1])][place[2]] = value
    return [entries[number] for number in sorted(entries)]


def structured_messages(value: Any, role: str) -> list[Message]:
    """GenAI's `[{role, parts}]`, a provider's `[{role, content}]`, or plain text said by `role`."""
    listed = unpacked(value)
    if isinstance(listed, list):
        return read_messages(listed, role)
    return [read_message({"content": text}, role)] if (text := as_text(listed)) else []


def flattened_messages(attributes: Mapping[str, Any], prefix: str, role: str) -> list[Message]:
    """OpenInference's `prefix.N.message.role`, or the older GenAI `prefix.N.role`."""
    entries = (_without("message.", entry) for entry in numbered(attributes, prefix))
    return [read_message(_unflattened(fields), role) for fields in entries]


def event_messages(events: Iterable[Mapping[str, Any]], side: str) -> list[Message]:
    """The older GenAI events: `gen_ai.user.message` and its like for input, and `gen_ai.choice`."""
    messages = []
    for event in events:
        named = _EVENTS[side].fullmatch(event["name"])
        if not named:
            continue
        fields = event["attributes"]
        if isinstance(body := unpacked(fields.get("gen_ai.event.content")), dict):
            fields = body
        said = fields.get("message", fields.get("content"))
        inner = unpacked(said)
        if isinstance(inner, dict) and inner.keys() & {"role", "content", "tool_calls"}:
            fields = fields | inner | {"message": None}
        elif isinstance(inner, list):
            fields = fields | {"content": inner, "message": None}
        messages.append(read_message(fields, named[1] or "assistant"))
    return messages


def _without(prefix: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): value for name, value in fields.items() if value != _HIDDEN}


def _unflattened(fields: dict[str, Any]) -> dict[str, Any]:
    parts = [_without("message_content.", part) for part in numbered(fields, "contents")]
    calls = [
        {name.rpartition(".")[2]: call[name] for name in sorted(call)}
        for call in numbered(fields, "tool_calls")
    ]
    content = as_text(fields.get("content"))
    # OpenLLMetry writes a list of parts into `content`, as JSON.
    listed = unpacked(content)
    if isinstance(listed, list) and all(isinstance(p, dict) and "type" in p for p in listed):
        parts = listed or parts
        content = None if listed else content
    return fields | {"content": content or parts, "tool_calls": calls}
