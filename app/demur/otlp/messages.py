"""Chat messages in a span's attributes, in each of the shapes that instrumentations give them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from demur.errors import InvalidInputError
from demur.formats.chat import ROLES, TEXT_PARTS
from demur.formats.json_records import clean_object, parse_json

# What OpenInference writes in place of content that it was told to hide.
_HIDDEN = "__REDACTED__"
_DEEPEST_JSON = 32
_NUMBERED = re.compile(r"([0-9]{1,9})\.(.+)", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    id: str | None
    name: str | None
    arguments: Any


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    calls: tuple[ToolCall, ...] = ()
    # What tools gave back, each with the id of its call.
    results: tuple[tuple[str | None, Any], ...] = ()
    finish_reason: str | None = None


def as_text(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value) if str(value).strip() and value != _HIDDEN else None


def unpacked(value: Any) -> Any:
    """Attributes are mostly strings, so an object or a list travels as JSON inside one."""
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "["))):
        return None if value == _HIDDEN else value
    try:
        return clean_object({"": parse_json(value, _DEEPEST_JSON)}, _DEEPEST_JSON)[""]
    except InvalidInputError:
        return value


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
    if not isinstance(listed, list):
        return [Message(role, text)] if (text := as_text(listed)) else []
    return [_structured(entry, role) for entry in listed if isinstance(entry, dict)]


def flattened_messages(attributes: Mapping[str, Any], prefix: str, role: str) -> list[Message]:
    """OpenInference's `prefix.N.message.role`, or the older GenAI `prefix.N.role`."""
    return [
        _flattened({name.removeprefix("message."): value for name, value in entry.items()}, role)
        for entry in numbered(attributes, prefix)
    ]


def parts_text(content: Any) -> str:
    """The text of a message, without reasoning, images, tool calls and tool results."""
    if not isinstance(content, list):
        return as_text(content) or ""
    return "\n".join(filter(None, map(_part_text, content)))


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return as_text(part)
    if part.get("type") not in TEXT_PARTS:
        return None
    return as_text(part.get("content")) or as_text(part.get("text")) or as_text(part.get("refusal"))


def _structured(message: dict[str, Any], role: str) -> Message:
    # LangChain wraps a message's fields in `data`.
    fields = message | message["data"] if isinstance(message.get("data"), dict) else message
    content = fields.get("parts", fields.get("content"))
    parts = [p for p in content if isinstance(p, dict)] if isinstance(content, list) else []
    return Message(
        role=_role(fields.get("role") or fields.get("type"), role),
        text=parts_text(content),
        calls=tuple(
            ToolCall(as_text(part.get("id")), as_text(part.get("name")), part.get("arguments"))
            for part in parts
            if part.get("type") == "tool_call"
        ),
        results=tuple(
            (as_text(part.get("id")), part.get("response", part.get("result")))
            for part in parts
            if part.get("type") == "tool_call_response"
        ),
        finish_reason=as_text(fields.get("finish_reason")),
    )


def _flattened(fields: dict[str, Any], role: str) -> Message:
    parts = [
        {name.removeprefix("message_content."): value for name, value in part.items()}
        for part in numbered(fields, "contents")
    ]
    text = as_text(fields.get("content")) or parts_text(parts) or as_text(fields.get("refusal"))
    if call_id := as_text(fields.get("tool_call_id")):
        return Message("tool", "", results=((call_id, text),))
    return Message(
        role=_role(fields.get("role"), role),
        text=text or "",
        calls=tuple(map(_flattened_call, numbered(fields, "tool_calls"))),
        finish_reason=as_text(fields.get("finish_reason")),
    )


def _flattened_call(call: dict[str, Any]) -> ToolCall:
    fields = {name.rpartition(".")[2]: call[name] for name in sorted(call)}
    return ToolCall(as_text(fields.get("id")), as_text(fields.get("name")), fields.get("arguments"))


def _role(value: Any, default: str) -> str:
    role = (as_text(value) or default).lower()
    return ROLES.get(role, role)
