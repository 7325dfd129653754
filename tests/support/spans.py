"""Spans for tests, and the requests that carry them."""

import base64
import json

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from demur.otlp.wire import Span

TRACE = "5b8efff798038103d269b633813fc60c"
_NOON = 1_772_366_400 * 10**9


def span(number, kind, attributes=None, *, parent=1, trace=TRACE, lasts=1, **fields):
    """Span 1 is the root and lasts a minute. Each other starts `number` seconds after noon."""
    named = "openinference.span.kind" if kind and kind.isupper() else "gen_ai.operation.name"
    return Span(
        trace_id=trace,
        span_id=f"{number:016x}",
        parent_id=None if number == 1 else f"{parent:016x}",
        start=_NOON + number * 10**9,
        end=_NOON + (number + (60 if number == 1 else lasts)) * 10**9,
        attributes=({named: kind} if kind else {}) | (attributes or {}),
        **fields,
    )


def llm(number, question="Can I pay in gold?", reply="No.", attributes=None, **fields):
    said = {
        "llm.model_name": "small",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": question,
    }
    if reply:
        said["llm.output_messages.0.message.role"] = "assistant"
        said["llm.output_messages.0.message.content"] = reply
    return span(number, "LLM", said | (attributes or {}), **fields)


def rag_trace():
    root = {
        "input.value": '{"question": "Can I pay in gold?"}',
        "output.value": "I cannot find that.",
        "agent.name": "support",
        "user.id": "u-1",
        "session.id": "c-1",
        "tag.tags": ["shop"],
        "demur.outcome": "refused",
    }
    return [
        span(1, "AGENT", root),
        span(2, "RETRIEVER", {"retrieval.documents.0.document.content": "We take cards."}),
        span(3, "TOOL", {"tool.name": "rates", "input.value": '{"metal": "gold"}'}),
        llm(4, "Context: We take cards. Question: Can I pay in gold?", "Draft."),
    ]


def as_json(spans, write_id=str):
    return {
        "resourceSpans": [
            {
                "resource": {"attributes": _pairs(each.resource)},
                "scopeSpans": [{"spans": [_span(each, write_id)]}],
            }
            for each in spans
        ]
    }


def as_protobuf(spans):
    request = as_json(spans, lambda name: base64.b64encode(bytes.fromhex(name)).decode())
    return ParseDict(request, ExportTraceServiceRequest()).SerializeToString()


def send(api, *spans, **params):
    headers = {"content-type": "application/json"}
    body = json.dumps(as_json(spans))
    reply = api.http.post("/v1/traces", content=body, headers=headers, params=params)
    assert reply.status_code == 200, reply.text
    return reply.json()


def _span(each, write_id):
    return {
        "traceId": write_id(each.trace_id),
        "spanId": write_id(each.span_id),
        "parentSpanId": write_id(each.parent_id or ""),
        "name": each.name,
        "startTimeUnixNano": str(each.start),
        "endTimeUnixNano": each.end,
        "status": {"code": 2 if each.failed else 1, "message": each.status_message},
        "attributes": _pairs(each.attributes),
        "events": [e | {"attributes": _pairs(e["attributes"])} for e in each.events],
    }


def _pairs(attributes):
    return [{"key": name, "value": _value(value)} for name, value in attributes.items()]


def _value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [_value(entry) for entry in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _pairs(value)}}
    names = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return {names[type(value)]: value} if value is not None else {}
