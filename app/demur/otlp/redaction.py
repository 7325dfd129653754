"""Redact the same text from a span as from its run, and keep the span's structure."""

import json
from dataclasses import replace
from typing import Any

from demur.otlp.conventions import NAMES, STATED
from demur.otlp.messages import as_text, unpacked
from demur.otlp.wire import Span
from demur.rules.redaction import Redactor

# These become fields of the run, and are treated as those fields are.
_FIELDS = {
    **{attribute: field for field, attributes in NAMES.items() for attribute in attributes},
    **{f"demur.{field}": field for field in STATED},
    "service.name": "agent",
}
_STRUCTURAL = ("openinference.span.kind", "gen_ai.operation.name", ".role", ".mime_type")


def redact_span(span: Span, redactor: Redactor) -> Span:
    if not redactor:
        return span
    return replace(
        span,
        name=redactor.text(span.name),
        status_message=redactor.text(span.status_message),
        attributes=_attributes(span.attributes, redactor),
        resource=_attributes(span.resource, redactor),
        events=[e | {"attributes": _attributes(e["attributes"], redactor)} for e in span.events],
    )


def _attributes(attributes: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    return {name: _attribute(name, value, redactor) for name, value in attributes.items()}


def _attribute(name: str, value: Any, redactor: Redactor) -> Any:
    if name.endswith(_STRUCTURAL) and isinstance(value, str) and value.isidentifier():
        return value
    if (field := _FIELDS.get(name)) and (text := as_text(value)):
        return redactor.run({field: text}).get(field, "")
    if isinstance(value, str) and isinstance(unpacked(value), list | dict):
        return _inside_json(value, redactor)
    # The name is passed too, because it can be what marks the value as a secret.
    (redacted,) = redactor.value({name: _inside_json(value, redactor)}).values()
    return redacted


def _inside_json(value: Any, redactor: Redactor) -> Any:
    """In JSON text an escape can hide an address from a pattern, or be cut in half by one."""
    if isinstance(value, list):
        return [_inside_json(entry, redactor) for entry in value]
    if isinstance(value, dict):
        return {name: _inside_json(entry, redactor) for name, entry in value.items()}
    if not isinstance(parsed := unpacked(value), list | dict):
        return value
    redacted = redactor.value(_inside_json(parsed, redactor))
    return value if redacted == parsed else json.dumps(redacted, ensure_ascii=False)
