"""The spans of one trace as a tree, which may be incomplete."""

from collections import defaultdict
from collections.abc import Iterable

from demur.otlp.conventions import SpanKind
from demur.otlp.span_text import SpanText
from demur.otlp.wire import Span

# A model call inside one of these is internal: its output is not the agent's reply.
_INTERNAL_KINDS = (SpanKind.TOOL, SpanKind.RETRIEVER, SpanKind.RERANKER, SpanKind.CHECK)


class Trace:
    """`nodes` are in order of time."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: (span.start, span.end, span.span_id))
        self._by_id = {span.span_id: SpanText(span) for span in self.spans}
        self.nodes = list(self._by_id.values())
        self._depths: dict[str, int] = {}
        self._internal: set[str] = set()
        self._descend()
        self.outermost_first = sorted(self.spans, key=self._rank)
        self.model_calls = self._model_calls()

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
            internal = internal or self._by_id[name].kind in _INTERNAL_KINDS
            waiting += [(child, depth + 1, internal) for child in children[name]]

    def _rank(self, span: Span) -> tuple[bool, int]:
        return span.parent_id is not None, self._depths.get(span.span_id, 0)

    def _model_calls(self) -> list[SpanText]:
        """A framework may wrap one call in several model spans, or mark a helper as a model."""
        models = self.of_kind(SpanKind.MODEL)
        wrappers = {model.span.parent_id for model in models if model.has_text}
        calls = [
            model
            for model in models
            if model.span.span_id not in wrappers
            and (model.has_text or model.finish_reason or model.span.failed or model.is_cut_short)
        ]
        outer = {model.span.span_id for model in calls if model.has_text}
        innermost = [model for model in calls if model.span.parent_id not in outer]
        return innermost or [model for model in models if not model.is_helper]

    def of_kind(self, *kinds: SpanKind) -> list[SpanText]:
        return [node for node in self.nodes if node.kind in kinds]

    def user_facing(self, nodes: Iterable[SpanText]) -> list[SpanText]:
        return [node for node in nodes if node.span.span_id not in self._internal]

    def node(self, span: Span) -> SpanText:
        return self._by_id[span.span_id]

    def path_to(self, inner: SpanText) -> list[SpanText]:
        """The agents and chains that hold a span, outermost first, and then the span itself."""
        # The root holds everything, even while a span in between is missing.
        above: set[str] = set()
        name = inner.span.parent_id
        while name is not None and name in self._by_id and name not in above:
            above.add(name)
            name = self._by_id[name].span.parent_id
        above |= {span.span_id for span in self.spans if span.parent_id is None}
        holders = [
            node
            for node in self.of_kind(SpanKind.AGENT, SpanKind.CHAIN)
            if node.span.span_id in above and node is not inner
        ]
        return [*sorted(holders, key=lambda node: self._rank(node.span)), inner]
