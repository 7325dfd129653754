"""The question and the reply inside what a tracing tool records of a function or a graph.

That is a function's arguments and its result, or a graph's state: text, or JSON in a string.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from demur.errors import InvalidInputError
from demur.formats.json_records import clean_object, parse_json
from demur.rules.messages import (
    Message,
    final_message,
    is_message,
    read_message,
    read_messages,
    without_reasoning,
)
from demur.rules.providers import read_reply

_DEEPEST_JSON = 32
_QUESTION_KEYS = (
    *("question", "user_question", "user_input", "user_query", "user_message", "user_msg"),
    *("input", "query", "query_str", "user_prompt", "prompt", "message"),
)
_DIALOGUE_KEYS = ("messages", "contents", "input", "prompt", "inputs", "kwargs")
_WRAPPERS = ("inputs", "query_bundle", "request", "state", "args", "kwargs")
# What a function is called with that is nobody's question.
_ASIDES = ("context", "documents", "system", "tags", "metadata", "config", "kwargs", "args")
_ANSWER_KEYS = ("final_answer", "answer", "reply", "final_response", "response", "generation")
_RESULT_KEYS = (
    *("final_output", "output", "outputs", "output_text", "result", "messages"),
    *("content", "text", "message", "completion", "update"),
)
_ANSWER_LIKE = re.compile(r"(?:^|_)(?:answer|reply|response|output)(?:_text|_txt)?$")
# What a handler returns when it has sent the reply some other way.
_RECEIPT = re.compile(r"(?:^|_)(?:status|code|id|count|tokens)$|[a-z](?:Id|Code)$")
_PROVIDER_KEYS = {"choices", "candidates", "generations", "stopReason", "object"}
# A Python object's repr, or JSON that a limit on an attribute's length has cut short.
_NOT_WORDS = re.compile(
    r"<[\w.]+ object\b|<(?:async_)?generator |<\w+\(|<\w+>$|\[object \w+\]$|(?:None|null)$"
    r"|\[?[A-Z]\w+\((?:\w+=|\)$)|\[?\{(?:'\w+': |\"\w+\":)"
)


def parsed(value: Any) -> Any:
    """The object, list or quoted string that a string holds as JSON, or else the value itself."""
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "[", '"'))):
        return value
    try:
        return clean_object({"": parse_json(value, _DEEPEST_JSON)}, _DEEPEST_JSON)[""]
    except InvalidInputError:
        return value


def messages_in(value: Any) -> list[Message]:
    value = parsed(value)
    if isinstance(value, list) or is_message(value):
        return [message for message in read_messages(value) if message.role]
    if not isinstance(value, dict):
        return []
    inner = (value[key] for key in _DIALOGUE_KEYS if isinstance(value.get(key), list | dict))
    messages: list[Message] = next(filter(None, map(messages_in, inner)), [])
    system = read_message({"content": value.get("system") or value.get("instructions")}, "system")
    return [system, *messages] if system.text else messages


def last_question(messages: list[Message]) -> str | None:
    return next((m.text for m in reversed(messages) if m.role == "user" and m.text), None)


def named_question(value: Any) -> str | None:
    """Only what stands under a name such as `question`."""
    fields = value if isinstance(value, dict) else {}
    return next(filter(None, (question_in(fields.get(key)) for key in _QUESTION_KEYS)), None)


def question_in(value: Any) -> str | None:
    value = parsed(value)
    if is_message(value) or isinstance(value, list):
        return last_question(read_messages(value))
    if not isinstance(value, dict):
        return _words(value)
    return next(filter(None, _questions(value)), None)


def _questions(fields: dict[str, Any]) -> Iterator[str | None]:
    yield named_question(fields)
    for key in ("messages", "contents"):
        listed = fields.get(key)
        yield question_in(listed) or (
            _words(listed[-1]) if listed and type(listed) is list else None
        )
    if isinstance(arguments := fields.get("args"), list):
        yield named_question(fields.get("kwargs"))
        yield from map(question_in, arguments)
    if "inputs" in fields:  # OpenLLMetry's `kwargs` are then the tracer's, not the function's.
        yield question_in(fields["inputs"])
        return
    yield from (question_in(fields.get(key)) for key in _WRAPPERS)
    if len(others := [name for name in fields if name not in _ASIDES]) == 1:
        yield question_in(fields[others[0]])
    # Under a name of the program's own, beside ids and options.
    phrases = [text for name in others if isinstance(text := fields[name], str) and " " in text]
    asking = [text for text in phrases if text.rstrip().endswith("?")] or phrases
    if len(asking) == 1 and "\n" not in asking[0]:
        yield _words(asking[0])


def reply_in(value: Any) -> Message | None:
    """What the user was told. None where the value does not show it."""
    value = parsed(value)
    if is_message(value) or isinstance(value, list):
        last = final_message(read_messages(value))
        return last if last and last.reply else None
    if not isinstance(value, dict):
        return _told(without_reasoning(_words(value) or ""))
    if value.keys() & _PROVIDER_KEYS and not (reply := read_reply(value)).is_unknown:
        return None if reply.signal else _told(reply.text)
    if structured := value.get("structured_response"):
        return _told(structured_text(structured))
    keys = [*_ANSWER_KEYS, *filter(_ANSWER_LIKE.search, value), *_RESULT_KEYS]
    known = [value[key] for key in dict.fromkeys(keys) if value.get(key)]
    return next(filter(None, map(reply_in, known or _only(value))), None)


def last_statement(state: Any) -> str | None:
    """In a state whose names are the program's own, the last field that ends as a sentence does."""
    fields = state if isinstance(state, dict) else {}
    own = [value for name, value in fields.items() if name not in (*_ASIDES, *_QUESTION_KEYS)]
    return next((text for text in reversed(own) if is_statement(text) and _words(text)), None)


def is_statement(value: Any) -> bool:
    return isinstance(value, str) and value.rstrip().endswith((".", "!", "。"))


def structured_text(value: Any) -> str | None:
    """A structured output's reply. With a flag such as `can_answer` beside it, the whole JSON."""
    value = parsed(value)
    if not isinstance(value, dict | list):
        return _words(value)
    has_flag = isinstance(value, dict) and any(type(entry) is bool for entry in value.values())
    told = None if has_flag else reply_in(value)
    return told.text if told else json.dumps(value, ensure_ascii=False)


def has_answer_field(value: Any) -> bool:
    fields = parsed(value)
    return isinstance(fields, dict) and any(key in fields for key in _ANSWER_KEYS)


def _only(fields: dict[str, Any]) -> list[Any]:
    if len(fields) != 1:
        return []
    [(name, value)] = fields.items()
    return [] if name in (*_QUESTION_KEYS, *_ASIDES) or _RECEIPT.search(name) else [value]


def _told(text: str | None) -> Message | None:
    return Message("assistant", text) if text else None


def _words(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value)
    return text if text.strip() and not _NOT_WORDS.match(text) else None
