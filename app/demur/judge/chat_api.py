"""What the errors of an OpenAI-compatible endpoint ask of its caller."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from demur.formats.json_access import mapping
from demur.rules.instants import now

# A reasoning model's limit covers its hidden reasoning as well as its reply.
_MOST_REASONING_TOKENS = 8000
_ADAPTABLE = ("temperature", "max_tokens")


def unsupported_parameter(body: bytes | str) -> str | None:
    """The parameter that a 400 says the model does not take, if a request can do without it."""
    try:
        error = mapping(mapping(json.loads(body)).get("error"))
    except (ValueError, RecursionError):
        return None
    said = f"{error.get('code')} {error.get('message')}"
    # An error also names `max_tokens` when it is merely too large for this prompt.
    if not re.search(r"unsupported|not support", said, re.IGNORECASE):
        return None
    # A gateway may pass on the message without `param`.
    named = error.get("param") or said
    return next((name for name in _ADAPTABLE if name in str(named)), None)


def adapted(request: dict[str, Any], unsupported: Collection[str]) -> dict[str, Any]:
    fields = {name: value for name, value in request.items() if name not in unsupported}
    if "max_tokens" in unsupported and "max_tokens" in request:
        fields.setdefault("max_completion_tokens", _MOST_REASONING_TOKENS)
    return fields


def seconds_to_wait(retry_after: str) -> float:
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(retry_after) - now()).total_seconds()
    return 0
