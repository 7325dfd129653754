"""OTLP/HTTP on the wire: a request in protobuf or JSON as spans, and the replies to it."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.decoding import decode
from demur.formats.json_records import clean_object, parse_json
from demur.formats.limits import SMALL_BYTES, SizeLimits
from demur.otlp.protobuf import nested_messages
from demur.rules.fields import MAX_NAME_BYTES

_HEX = re.compile("[0-9a-f]*")
_INTEGER = re.compile("-?[0-9]{1,20}")
_PARENT_IS_REMOTE = 0x200
_FAILED = (2, "2", "STATUS_CODE_ERROR")
# A resource is stored with each of its spans, so only these attributes are kept.
_RESOURCE = ("service.", "deployment.", "demur.")
_MOST_RESOURCE_ATTRIBUTES = 32


class Encoding(StrEnum):
    PROTOBUF = "application/x-protobuf"
    JSON = "application/json"


@dataclass(frozen=True)
class Span:
    """Ids are lower-case hex, and times are nanoseconds since 1970, or 0 if unknown."""

    trace_id: str
    span_id: str
    parent_id: str | None = None
    name: str = ""
    start: int = 0
    end: int = 0
    failed: bool = False
    status_message: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)
    resource: dict[str, Any] = field(default_factory=dict)
    # How many attributes the sender left out, past its limit.
    dropped: int = 0
    # Whether the sender said that the parent is in another process, and so may never be sent.
    has_remote_parent: bool = False


@dataclass
class SpanBatch:
    """The spans of a request, and for each that cannot be used, the cause."""

    spans: list[Span] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


def read_request(
    body: bytes,
    encoding: Encoding,
    max_nesting: int,
    most_spans: int,
    bounds: SizeLimits | None = None,
) -> SpanBatch:
    if bounds and encoding == Encoding.JSON:
        bounds.check_json(body)
    elif bounds and len(body) > SMALL_BYTES:
        _count_messages(body, most_spans, bounds)
    batch = SpanBatch()
    found = _from_json(body, max_nesting) if encoding == Encoding.JSON else _from_protobuf(body)
    for index, fields in enumerate(found):
        if index == most_spans:
            raise _too_many_spans(most_spans)
        try:
            batch.spans.append(_span(fields, max_nesting))
        except InvalidInputError as error:
            batch.rejected.append(f"span {index}, {error}")
    return batch


def _count_messages(body: bytes, most_spans: int, bounds: SizeLimits) -> None:
    """A message counts as two values, as an object and its comma do in JSON."""
    found = nested_messages(body, _messages().ExportTraceServiceRequest.DESCRIPTOR)
    counts = Counter[str]()
    while some := Counter(islice(found, 10_000)):
        counts += some
        if counts["Span"] > most_spans:
            raise _too_many_spans(most_spans)
        bounds.check(values=2 * counts.total())


def _too_many_spans(most: int) -> TooLargeError:
    return TooLargeError(
        f"The request has more than {most:,} spans. Send smaller batches, or raise "
        "DEMUR_MAX_RUNS_PER_REQUEST."
    )


def write_reply(encoding: Encoding, rejected: list[str]) -> bytes:
    if not rejected:
        return b"{}" if encoding == Encoding.JSON else b""
    message = "; ".join(list(dict.fromkeys(rejected))[:5])
    if encoding == Encoding.JSON:
        partial = {"rejectedSpans": str(len(rejected)), "errorMessage": message}
        return json.dumps({"partialSuccess": partial}).encode()
    reply = _messages().ExportTraceServiceResponse()
    reply.partial_success.rejected_spans = len(rejected)
    reply.partial_success.error_message = message
    return bytes(reply.SerializeToString())


def write_failure(encoding: Encoding, message: str) -> bytes:
    """A `google.rpc.Status`."""
    if encoding == Encoding.JSON:
        return json.dumps({"message": message}).encode()
    # This message has the same encoding as `Status`, which avoids a dependency on Google's package.
    return bytes(_messages().ExportTracePartialSuccess(error_message=message).SerializeToString())


def _span(fields: dict[str, Any], max_nesting: int) -> Span:
    parent = fields["parent_id"]
    ids: dict[str, Any] = {
        "trace_id": _id(fields["trace_id"], 32, "traceId"),
        "span_id": _id(fields["span_id"], 16, "spanId"),
        "parent_id": _id(parent, 16, "parentSpanId") if parent.strip("0") else None,
    }
    return Span(**clean_object(fields, max_nesting) | ids)


def _id(text: str, digits: int, name: str) -> str:
    if len(text) != digits or not _HEX.fullmatch(text.lower()) or not text.strip("0"):
        raise InvalidInputError.because(f"must be {digits} hex digits, not all zero", name)
    return text.lower()


def _sender_attributes(resource: dict[str, Any]) -> dict[str, Any]:
    names = sorted(name for name in resource if name.startswith(_RESOURCE))
    short = [name for name in names if len(f"{name}{resource[name]}") <= 2 * MAX_NAME_BYTES]
    return {name: resource[name] for name in short[:_MOST_RESOURCE_ATTRIBUTES]}


def _messages() -> Any:
    from opentelemetry.proto.collector.trace.v1 import trace_service_pb2

    return trace_service_pb2


def _from_protobuf(body: bytes) -> Iterator[dict[str, Any]]:
    from google.protobuf.message import DecodeError

    try:
        request = _messages().ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        cause = f"is not an OTLP trace request in protobuf; JSON is sent as {Encoding.JSON}"
        raise InvalidInputError.because(cause, "body") from None
    for group in request.resource_spans:
        resource = _sender_attributes(_protobuf_pairs(group.resource.attributes))
        for span in (span for scope in group.scope_spans for span in scope.spans):
            yield {
                "trace_id": span.trace_id.hex(),
                "span_id": span.span_id.hex(),
                "parent_id": span.parent_span_id.hex(),
                "name": span.name,
                "start": span.start_time_unix_nano,
                "end": span.end_time_unix_nano,
                "failed": span.status.code in _FAILED,
                "status_message": span.status.message,
                "attributes": _protobuf_pairs(span.attributes),
                "events": [
                    {"name": event.name, "attributes": _protobuf_pairs(event.attributes)}
                    for event in span.events
                ],
                "resource": resource,
                "dropped": span.dropped_attributes_count,
                "has_remote_parent": bool(span.flags & _PARENT_IS_REMOTE),
            }


def _protobuf_pairs(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: _protobuf_value(pair.value) for pair in pairs}


def _protobuf_value(value: Any) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_protobuf_value(entry) for entry in value.array_value.values]
        case "kvlist_value":
            return _protobuf_pairs(value.kvlist_value.values)
        case "bytes_value":
            return base64.b64encode(value.bytes_value).decode()
        case "string_value" | "bool_value" | "int_value" | "double_value":
            return getattr(value, kind)
    return None


# Protobuf's own JSON parser is no use here: it reads OTLP's hex ids as base64.
def _from_json(body: bytes, max_nesting: int) -> Iterator[dict[str, Any]]:
    request = parse_json(decode(body).strip() or "{}", max_nesting)
    if not isinstance(request, dict):
        raise InvalidInputError.because("must be a JSON object with `resourceSpans`", "body")
    try:
        for group in _objects(request, "resourceSpans"):
            resource = _sender_attributes(_json_pairs(_get(group, "resource", dict), "attributes"))
            for scope in _objects(group, "scopeSpans"):
                for span in _objects(scope, "spans"):
                    yield _json_span(span) | {"resource": resource}
    except RecursionError:
        raise InvalidInputError.because("are nested too deeply", "attributes") from None


def _json_span(span: dict[str, Any]) -> dict[str, Any]:
    status = _get(span, "status", dict)
    return {
        "trace_id": _get(span, "traceId", str),
        "span_id": _get(span, "spanId", str),
        "parent_id": _get(span, "parentSpanId", str),
        "name": _get(span, "name", str),
        "start": _integer(span, "startTimeUnixNano"),
        "end": _integer(span, "endTimeUnixNano"),
        "failed": status.get("code") in _FAILED,
        "status_message": _get(status, "message", str),
        "attributes": _json_pairs(span, "attributes"),
        "dropped": _integer(span, "droppedAttributesCount"),
        "has_remote_parent": bool(_integer(span, "flags") & _PARENT_IS_REMOTE),
        "events": [
            {"name": _get(event, "name", str), "attributes": _json_pairs(event, "attributes")}
            for event in _objects(span, "events")
        ],
    }


def _json_pairs(owner: dict[str, Any], name: str) -> dict[str, Any]:
    pairs = _objects(owner, name)
    return {_get(pair, "key", str): _json_value(_get(pair, "value", dict)) for pair in pairs}


def _json_value(value: dict[str, Any]) -> Any:
    if "arrayValue" in value:
        return [_json_value(entry) for entry in _objects(_get(value, "arrayValue", dict), "values")]
    if "kvlistValue" in value:
        return _json_pairs(_get(value, "kvlistValue", dict), "values")
    if "intValue" in value:
        return _integer(value, "intValue")
    if "doubleValue" in value:
        return _double(value["doubleValue"])
    for name, kind in (("stringValue", str), ("bytesValue", str), ("boolValue", bool)):
        if name in value:
            return _get(value, name, kind)
    return None


def _get(owner: dict[str, Any], name: str, kind: type) -> Any:
    """As in protobuf, a field that is absent or null has its type's empty value."""
    if (value := owner.get(name)) is None:
        return kind()
    if not isinstance(value, kind):
        words = {dict: "an object", list: "an array", str: "a string", bool: "true or false"}
        raise InvalidInputError.because(f"must be {words[kind]}", name)
    return value


def _objects(owner: dict[str, Any], name: str) -> list[dict[str, Any]]:
    entries: list[Any] = _get(owner, name, list)
    if not all(isinstance(entry, dict) for entry in entries):
        raise InvalidInputError.because("must be an array of objects", name)
    return entries


def _integer(owner: dict[str, Any], name: str) -> int:
    value = owner.get(name) or 0
    # JavaScript writes a large integer with an exponent.
    text = f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
    if not _INTEGER.fullmatch(text):
        raise InvalidInputError.because("must be a 64-bit integer, as a number or a string", name)
    return int(text)


def _double(value: Any) -> float:
    try:
        return float(value or 0)
    except (TypeError, ValueError, OverflowError):
        raise InvalidInputError.because("must be a number", "doubleValue") from None
