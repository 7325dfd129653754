"""The spans of one trace, as one run. The order in which they arrived does not matter."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from demur.formats.payloads import last_question
from demur.otlp import conventions as read
from demur.otlp.conventions import SpanKind
from demur.otlp.messages import unpacked
from demur.otlp.reply import closing_call, output_call, output_fields, without_graders
from demur.otlp.retrieval import as_posted, context_of, query_of
from demur.otlp.span_text import SpanText
from demur.otlp.steps import steps_of
from demur.otlp.tree import Trace
from demur.otlp.wire import Span
from demur.rules.instants import END_OF_TIME, from_microseconds, to_microseconds
from demur.runs.notices import NOT_RECORDED as NOT_RECORDED

_LAST_NANOSECOND = to_microseconds(END_OF_TIME) * 1000 - 1


def assemble(spans: Iterable[Span]) -> dict[str, Any] | None:
    """The run, as it would be posted. None if nothing in the trace speaks for an agent."""
    trace = Trace(spans)
    if not (speakers := _speakers(trace)):
        return None
    closing = closing_call(trace, speakers)
    context = context_of(trace)
    tools = [node.span for node in trace.of_kind(SpanKind.TOOL)]
    system_prompts = (node.system_prompt for node in reversed(trace.path_to(closing)))
    fields = {
        "id": closing.span.trace_id,
        **_input_fields(trace, speakers[0]),
        **output_fields(trace, closing, found_nothing=context == []),
        **_names(trace, closing),
        **_timing(trace.spans),
        "system_prompt": next(filter(None, system_prompts), None),
        "context": None if context is None else [*map(as_posted, context)],
        "steps": steps_of(tools, trace.model_calls, output_call(trace, closing)) or None,
        "tags": _tags(trace.spans),
        "metadata": _metadata(trace),
    }
    for span in reversed(trace.outermost_first):
        fields |= read.stated_by(span)
    return {name: value for name, value in fields.items() if value is not None}


def _speakers(trace: Trace) -> list[SpanText]:
    """The spans that may hold the question and the reply, in order of time."""
    models = trace.user_facing(trace.model_calls)
    return (
        without_graders(models)
        or models
        or trace.user_facing(trace.of_kind(SpanKind.AGENT))
        or _chains_that_search(trace)
        or trace.model_calls
        or trace.of_kind(SpanKind.AGENT)
        or [trace.node(span) for span in trace.outermost_first if read.states_a_field(span)][:1]
    )


def _chains_that_search(trace: Trace) -> list[SpanText]:
    """A chain whose search finds nothing often replies without calling a model."""
    searches = trace.of_kind(SpanKind.RETRIEVER)
    return trace.path_to(searches[0])[:-1][:1] if searches else []


def _input_fields(trace: Trace, opening: SpanText) -> dict[str, Any]:
    """An outer span has the user's own words, where a model's prompt may have a filled template."""
    path = trace.path_to(opening)
    outer = [node for node in path if not node.is_model]
    question = next((node.question for node in outer if node.question), None)
    if question is None and opening.is_model:
        question = _searched_for(trace, opening) or opening.question
    # A graph may be given only the new turn, and add the earlier ones from its checkpoint.
    dialogue = max(map(_dialogue, outer), key=len, default=[]) or _dialogue(opening)
    return {"input": question or NOT_RECORDED, "messages": dialogue if len(dialogue) > 1 else None}


def _searched_for(trace: Trace, model: SpanText) -> str | None:
    """The question is what was searched for, if a template then put that among other lines."""
    prompt = last_question(model.prompt) or ""
    if model.question_variable or "\n" not in prompt:
        return None
    before = (n for n in trace.of_kind(SpanKind.RETRIEVER) if n.span.start <= model.span.start)
    lines = f"{prompt}\n"
    return next((q for q in map(query_of, before) if q and f"{q.rstrip()}\n" in lines), None)


def _dialogue(node: SpanText) -> list[dict[str, str]]:
    turns = [
        {"role": message.role, "content": message.text}
        for message in node.prompt
        if message.text and message.role in ("user", "assistant")
    ]
    while turns and turns[-1]["role"] != "user":
        turns.pop()
    return turns


def _names(trace: Trace, closing: SpanText) -> dict[str, str | None]:
    def name(field: str, spans: Iterable[Span]) -> str | None:
        return next(filter(None, (read.name_of(span, field) for span in spans)), None)

    names = {field: name(field, trace.outermost_first) for field in read.NAMES}
    agents = [node.span for node in trace.path_to(closing) if node.kind == SpanKind.AGENT]
    unnamed = read.as_name(agents[0].name) if agents else None
    callers = [closing, *trace.of_kind(SpanKind.MODEL, SpanKind.AGENT)]
    return names | {
        "model": name("model", (node.span for node in callers)),
        "agent": names["agent"] or _service(closing.span) or unnamed,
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


def _tags(spans: Sequence[Span]) -> list[str]:
    lists = (unpacked(span.attributes.get("tag.tags")) for span in spans)
    tags = (read.as_name(tag) for listed in lists if isinstance(listed, list) for tag in listed)
    return sorted(set(filter(None, tags)))


def _metadata(trace: Trace) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    for model in trace.model_calls:
        counts.update(read.tokens_of(model.span))
    if dropped := sum(model.span.dropped for model in trace.model_calls):
        counts["dropped_attributes"] = dropped
    given = (unpacked(span.attributes.get("metadata")) for span in trace.outermost_first)
    return dict(counts) | next((each for each in given if isinstance(each, dict)), {})
