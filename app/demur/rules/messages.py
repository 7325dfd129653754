"""The one reader of chat messages, for posted runs, providers' replies, traces and files.

A message may be any JSON, so nothing here relies on a key or a type being what it should be.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_ROLES = {
    **dict.fromkeys(("user", "human", "request", "user_input"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "chatbot", "bot"), "assistant"),
    **dict.fromkeys(("response", "model_output", "function_call", "custom_tool_call"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "function_call_output"), "tool"),
}
_TEXT_KINDS = ("", "text", "input_text", "output_text", "user_prompt")
_REASONING_KINDS = ("reason", "think", "thought", "redacted", "summary_text")
_CALL_KINDS = ("tool_call", "tool_use", "function_call", "custom_tool_call")
_RESULT_KINDS = ("tool_call_response", "tool_result", "tool_return", "function_call_output")
# Gemini and Bedrock give a part no type, and name it by its key.
_KINDS_BY_KEY = {
    **dict.fromkeys(("functionCall", "function_call", "toolUse"), "tool_call"),
    **dict.fromkeys(("functionResponse", "function_response", "toolResult"), "tool_result"),
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data", "document"), "file"),
    **{name: name for name in ("image", "video", "audio")},
}
_MEDIA = re.compile("image|audio|video|file|document|blob|uri|binary")
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")

_THOUGHT = re.compile(r"\s*<(think|thinking|reasoning)>.*?(?:</\1>\s*|\Z)", re.DOTALL)
_END_OF_THOUGHT = re.compile(r"</think>[ \t]*\n\s*")
_SIGNATURE = re.compile(r"\nSignature: \S*\n\n")
_DELIBERATION = re.compile(
    r"(?:Wait|Hmm|Okay, so|But wait|Let me (?:think|check|see)|The user|I should|I need to)\b"
    r"|(?:Redacted )?Thinking: "
)


@dataclass(frozen=True)
class ToolCall:
    id: str | None
    name: str | None
    arguments: Any


@dataclass(frozen=True)
class Message:
    """`text` has no reasoning. A user's turn with only a picture has the text `[image]`."""

    role: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    # What tools gave back, each with the id of its call.
    results: tuple[tuple[str | None, Any], ...] = ()
    # The provider's own `refusal` field or part.
    refusal: str = ""
    finish_reason: str | None = None

    @property
    def reply(self) -> str:
        """Words beside a call for a tool are no reply yet."""
        return "" if self.calls else self.text


def read_messages(value: object, role: str = "") -> list[Message]:
    """The messages of a list, or one alone. `role` is for those that name none."""
    if isinstance(value, dict):
        value = [value]
    messages = []
    for entry in value if isinstance(value, list) else ():
        if isinstance(entry, dict):
            messages.append(read_message(entry, role))
        elif isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str):
            messages.append(read_message({"role": entry[0], "content": entry[1]}, role))
        elif isinstance(entry, list):  # LangChain holds a batch of conversations.
            messages += read_messages(entry, role)
    return messages


def is_message(value: object) -> bool:
    return isinstance(value, dict) and _role(_fields(value)) in _ROLES.values()


def read_message(message: Mapping[str, Any], role: str = "", between: str = "\n") -> Message:
    fields = _fields(message)
    role = _role(fields) or role
    if _kind(fields) in (*_CALL_KINDS, *_RESULT_KINDS):  # An item of the Responses API.
        content: Any = [fields]
    else:
        content = _first(fields, "content", "parts", "blocks", "text", "value", "message")
    parts = _parts(content)
    extra, details = _object(fields, "additional_kwargs"), _object(fields, "response_metadata")
    refusal = _string(fields, "refusal") or _string(extra, "refusal") or _refusal_in(parts)
    text = "" if fields.get("phase") == "commentary" else _text(parts, between)
    if role == "assistant":
        text = without_reasoning(text)
    elif role == "user" and not text.strip():
        text = "[image]" if fields.get("images") else _attachment(parts)
    results = [_result(part) for part in parts if part["type"] in _RESULT_KINDS]
    if call_id := _string(fields, "tool_call_id"):
        role, results = "tool", [(call_id, text)]
    return Message(
        role=role,
        text=text if text.strip() else refusal,
        calls=_calls(fields, parts) or _calls(extra, []),
        results=tuple(results),
        refusal=refusal,
        finish_reason=_string(fields, *_FINISH_KEYS) or _string(details, *_FINISH_KEYS) or None,
    )


def text_of(content: object) -> str:
    """The text of a string or of a list of parts, without reasoning, images and tool calls."""
    parts = _parts(content)
    return _text(parts, "\n") or _refusal_in(parts)


def final_message(messages: Sequence[Message]) -> Message | None:
    """The assistant's last message since the user spoke. One before that is an earlier turn's."""
    for message in reversed(messages):
        if message.role == "user" and message.text:
            break
        if message.role == "assistant" and (message.text or message.calls or message.finish_reason):
            return message
    return None


def without_reasoning(text: str) -> str:
    """A reply without the thinking that a model, or promptfoo, put before it."""
    while thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    # Some chat templates open the tag in the prompt, so that the reply only closes it.
    if (end := _END_OF_THOUGHT.search(text)) and "<think>" not in text[: end.start()]:
        return text[end.end() :]
    if not text.startswith(("Thinking: ", "Redacted Thinking: ")) or "\n\n" not in text:
        return text
    if _SIGNATURE.search(text):
        return _SIGNATURE.split(text)[-1]
    # Nothing marks where this thinking ends, but for the blank line and the way that it talks.
    paragraphs = text.split("\n\n")
    musing = [at for at, words in enumerate(paragraphs[:-1]) if _DELIBERATION.match(words)]
    return "\n\n".join(paragraphs[musing[-1] + 1 :])


def _fields(message: Mapping[str, Any]) -> Mapping[str, Any]:
    """LangChain wraps a message's fields in `data`, or in `kwargs` beside the path of its class."""
    path = message.get("id")
    if isinstance(path, list) and path and (inner := _object(message, "kwargs")):
        return {"type": path[-1]} | inner
    return {**message, **inner} if (inner := _object(message, "data")) else message


def _role(fields: Mapping[str, Any]) -> str:
    named = _string(fields, "role", "from", "type", "kind").lower().rpartition(".")[2]
    named = named.removesuffix("chunk").removesuffix("message")
    return _ROLES.get(named, named)


def _kind(part: Mapping[str, Any]) -> str:
    return _string(part, "type", "block_type", "part_kind").replace("-", "_")


def _parts(content: object) -> list[dict[str, Any]]:
    """Each part with a `type`, under the name that most providers give it."""
    if isinstance(content, list):
        return [part for entry in content for part in _parts(entry)]
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if not isinstance(content, dict) or content.get("thought") is True:
        return []
    if not (kind := _kind(content)):
        for key in _KINDS_BY_KEY:
            if inner := _object(content, key):
                return [inner | {"type": _KINDS_BY_KEY[key]}]
    is_aside = kind.startswith(_REASONING_KINDS) or content.get("phase") == "commentary"
    return [] if is_aside else [content | {"type": kind}]


def _text(parts: list[dict[str, Any]], between: str) -> str:
    texts = [
        text
        for part in parts
        if isinstance(text := part.get("text") or _content(part), str) and text
    ]
    # Anthropic cuts a sentence into parts wherever a citation starts or ends.
    return ("" if any(part.get("citations") for part in parts) else between).join(texts)


def _content(part: Mapping[str, Any]) -> object:
    return part.get("content") if part["type"] in _TEXT_KINDS else None


def _refusal_in(parts: list[dict[str, Any]]) -> str:
    return "\n".join(
        _string(part, "refusal", "content", "text")
        for part in parts
        if part["type"] == "refusal" or _string(part, "refusal") or part.get("refusal") is True
    )


def _attachment(parts: list[dict[str, Any]]) -> str:
    for part in parts:
        if _MEDIA.search(part["type"]):
            about = part["type"] + _string(part, "modality", "mimeType", "mime_type", "mediaType")
            return f"[{next((k for k in ('image', 'audio', 'video') if k in about), 'file')}]"
    return ""


def _calls(fields: Mapping[str, Any], parts: list[dict[str, Any]]) -> tuple[ToolCall, ...]:
    listed = _first(fields, "tool_calls", "toolCalls") or [fields.get("function_call")]
    calls = [c for c in listed if c and isinstance(c, dict)] if isinstance(listed, list) else []
    return tuple(map(_call, calls or [part for part in parts if part["type"] in _CALL_KINDS]))


def _call(call: Mapping[str, Any]) -> ToolCall:
    inner = _object(call, "function") or call
    arguments = (inner.get(name) for name in ("arguments", "args", "input", "tool_kwargs"))
    return ToolCall(
        _call_id(call),
        _string(inner, "name", "toolName", "tool_name", "function") or None,
        next((value for value in arguments if value is not None), None),
    )


def _result(part: Mapping[str, Any]) -> tuple[str | None, Any]:
    return _call_id(part), _first(part, "response", "result", "output", "content")


def _call_id(part: Mapping[str, Any]) -> str | None:
    names = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
    return _string(part, *names) or None


def _first(fields: Mapping[str, Any], *names: str) -> Any:
    return next(filter(None, map(fields.get, names)), None)


def _string(fields: Mapping[str, Any], *names: str) -> str:
    for name in names:
        if isinstance(value := fields.get(name), str) and value.strip():
            return value
    return ""


def _object(fields: Mapping[str, Any], name: str) -> dict[str, Any]:
    return value if isinstance(value := fields.get(name), dict) else {}
