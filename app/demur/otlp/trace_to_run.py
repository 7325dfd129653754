"""The spans of one trace, as one run. The order in which they arrived does not matter."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from demur.otlp import conventions as read
from demur.otlp.conventions import SpanKind
from demur.otlp.messages import unpacked
from demur.otlp.steps import steps_of
from demur.otlp.wire import Span
from demur.rules.instants import END_OF_TIME, from_microseconds, to_microseconds
from demur.rules.vocabulary import Outcome

Found = TypeVar("Found")

NOT_RECORDED = "[not recorded]"

# A model call inside one of these is internal: its output is not the agent's reply.
_INTERNAL_KINDS = (SpanKind.TOOL, SpanKind.RETRIEVER, SpanKind.RERANKER, SpanKind.CHECK)
# An SDK raises on a blocked prompt, and a span keeps only the message: older SDKs put the
# provider's code in it, and newer ones just the provider's words.
_BLOCKED = re.compile(r"\b(?:content_filter|(?:bio|cyber)_policy|[a-z_]{1,20}_policy_violation)\b")
_BLOCKED_IN_WORDS = re.compile(r"content (?:management|filtering) polic|our safety system")
_LAST_NANOSECOND = to_microseconds(END_OF_TIME) * 1000 - 1


class _Trace:
    """Spans in order of time, with each one's depth in the tree, which may be incomplete."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: (span.start, span.end, span.span_id))
        self._by_id = {span.span_id: span for span in self.spans}
        self._kinds = {span.span_id: read.kind_of(span) for span in self.spans}
        self._depths: dict[str, int] = {}
        self._internal: set[str] = set()
        self._descend()
        self.outermost_first = sorted(self.spans, key=self._rank)

    def _descend(self) -> None:
        children = defaultdict(list)
        for span in self.spans:
            children[span.parent_id if span.parent_id in self._by_id else None].append(span.span_id)
        waiting = [(top, 0, False) for top in children[None]]
        while waiting:
            name, depth, internal = waiting.pop()
            self._depths[name] = depth
            if internal:
                self._internal.add(name)
            internal = internal or self._kinds[name] in _INTERNAL_KINDS
            waiting += [(child, depth + 1, internal) for child in children[name]]

    def _rank(self, span: Span) -> tuple[bool, int]:
        return span.parent_id is not None, self._depths.get(span.span_id, 0)

    def of_kind(self, *kinds: SpanKind) -> list[Span]:
        return [span for span in self.spans if self._kinds[span.span_id] in kinds]

    def user_facing(self, kind: SpanKind) -> list[Span]:
        return [span for span in self.of_kind(kind) if span.span_id not in self._internal]

    def path_to(self, inner: Span) -> list[Span]:
        """The agents and chains that hold a span, outermost first, and then the span itself."""
        above: dict[str, Span] = {}
        name = inner.parent_id
        while name in self._by_id and name not in above:
            above[name] = self._by_id[name]
            name = above[name].parent_id
        # The root holds everything, even while a span in between is missing.
        above |= {span.span_id: span for span in self.spans if span.parent_id is None}
        holders = (
            span for span in self.of_kind(SpanKind.AGENT, SpanKind.CHAIN) if span.span_id in above
        )
        return [*sorted((span for span in holders if span is not inner), key=self._rank), inner]


def assemble(spans: Iterable[Span]) -> dict[str, Any] | None:
    """The run, as it would be posted. A trace with no model or agent span makes none."""
    trace = _Trace(spans)
    candidates = (
        trace.user_facing(SpanKind.MODEL)
        or trace.user_facing(SpanKind.AGENT)
        or trace.of_kind(SpanKind.MODEL, SpanKind.AGENT)
    )
    if not candidates:
        return None
    opening, closing = candidates[0], max(reversed(candidates), key=lambda span: span.end)
    fields = {
        "id": closing.trace_id,
        **_input_fields(trace.path_to(opening)),
        **_output_fields(trace.path_to(closing)),
        **_names(trace, closing),
        **_timing(trace.spans),
        "system_prompt": _first(read.system_prompt_of, reversed(trace.path_to(closing))),
        "context": _context(trace),
        "steps": steps_of(trace.of_kind(SpanKind.TOOL), trace.of_kind(SpanKind.MODEL)) or None,
        "tags": _tags(trace.spans),
        "metadata": _metadata(trace),
    }
    for span in reversed(trace.outermost_first):
        fields |= read.stated_by(span)
    return {name: value for name, value in fields.items() if value is not None}


def _first(reader: Callable[[Span], Found | None], spans: Iterable[Span]) -> Found | None:
    return next(filter(None, map(reader, spans)), None)


def _input_fields(path: Sequence[Span]) -> dict[str, Any]:
    """An outer span has the user's own words, where a model's prompt may have a filled template."""
    dialogue = [
        {"role": message.role, "content": message.text}
        for message in _first(read.prompt_of, path) or ()
        if message.text and message.role in ("user", "assistant")
    ]
    while dialogue and dialogue[-1]["role"] != "user":
        dialogue.pop()
    return {
        "input": _first(read.question_of, path) or NOT_RECORDED,
        "messages": dialogue if len(dialogue) > 1 else None,
    }


def _output_fields(path: Sequence[Span]) -> dict[str, Any]:
    """An outer span has what the user was told, which may not be what the model said."""
    *outer, inner = path
    told = _first(read.answer_of, outer)
    # An agent that recovered from a failed call, and replied, did not fail.
    if path[0].failed or (inner.failed and not told):
        return {"output": told, **_failed(path)}
    is_model = read.kind_of(inner) == SpanKind.MODEL
    wants_tools = is_model and (completion := read.completion_of(inner)) and completion.calls
    if told and (inner.failed or wants_tools):
        return {"output": told}
    said, reason = read.answer_of(inner), read.finish_reason_of(inner)
    raw = unpacked(inner.attributes.get("output.value"))
    response = raw if is_model and isinstance(raw, dict) else None
    if wants_tools:  # Text that comes with a tool call is not the final reply.
        return {"stop_reason": reason or "tool_call", "response": response or said}
    return {"output": told or said, "stop_reason": reason, "response": response}


def _failed(path: Sequence[Span]) -> dict[str, Any]:
    error = _first(read.failure_of, reversed(path)) or {}
    text = " ".join(error.values())
    if (code := _BLOCKED.search(text)) or _BLOCKED_IN_WORDS.search(text):
        return {"response": {"error": error | {"code": code[0] if code else "content_filter"}}}
    return {"response": {"error": error}, "outcome": Outcome.ERROR}


def _names(trace: _Trace, closing: Span) -> dict[str, str | None]:
    def name(field: str, spans: Iterable[Span]) -> str | None:
        return next(filter(None, (read.name_of(span, field) for span in spans)), None)

    names = {field: name(field, trace.outermost_first) for field in read.NAMES}
    agents = [span for span in trace.path_to(closing) if read.kind_of(span) == SpanKind.AGENT]
    unnamed = read.as_name(agents[0].name) if agents else None
    return names | {
        "model": name("model", [closing, *trace.of_kind(SpanKind.MODEL, SpanKind.AGENT)]),
        "agent": names["agent"] or _service(closing) or unnamed,
    }


def _service(span: Span) -> str | None:
    name = read.as_name(span.resource.get("service.name"))
    return None if name is None or name.startswith("unknown_service") else name


def _timing(spans: Sequence[Span]) -> dict[str, Any]:
    timed = [span for span in spans if 0 < span.start <= _LAST_NANOSECOND]
    if not timed:
        return {}
    start, end = timed[0].start, max(span.end for span in timed)
    return {
        "started_at": from_microseconds(start // 1000).isoformat(),
        "latency_ms": (end - start) / 1e6 if end >= start else None,
    }


def _context(trace: _Trace) -> list[str] | None:
    """What a reranker kept is what the model was shown."""
    reranked = [read.documents_of(span) for span in trace.of_kind(SpanKind.RERANKER)]
    found = [read.documents_of(span) for span in trace.of_kind(SpanKind.RETRIEVER)]
    searches = reranked if any(reranked) else found
    documents = list(dict.fromkeys(text for texts in searches for text in texts or ()))
    return documents if documents or (searches and None not in searches) else None


def _tags(spans: Sequence[Span]) -> list[str]:
    lists = (unpacked(span.attributes.get("tag.tags")) for span in spans)
    tags = (read.as_name(tag) for listed in lists if isinstance(listed, list) for tag in listed)
    return sorted(set(filter(None, tags)))


def _metadata(trace: _Trace) -> dict[str, Any]:
    tokens: Counter[str] = Counter()
    for span in trace.of_kind(SpanKind.MODEL):
        tokens.update(read.tokens_of(span))
    given = (unpacked(span.attributes.get("metadata")) for span in trace.outermost_first)
    return dict(tokens) | next((each for each in given if isinstance(each, dict)), {})
