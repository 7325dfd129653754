"""The Overview: is the agent healthy, did it change, and what should be fixed."""

from datetime import timedelta
from enum import StrEnum
from itertools import pairwise
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.checks.causes import count_unverified
from demur.golden.sets import list_sets
from demur.metrics.breakdowns import Reason, read_groups, read_reasons
from demur.metrics.changes import read_changes
from demur.metrics.eval_gap import read_eval_gap
from demur.metrics.facets import read_facets
from demur.metrics.one_source import one_source
from demur.metrics.series import covered_span, edges_for, read_series
from demur.metrics.summary import Metrics, read_metrics
from demur.metrics.trend import read_trend
from demur.pages import charts
from demur.pages.rendering import page
from demur.pages.view import CurrentView, View
from demur.rules.diagnosis import Cause, diagnose
from demur.rules.filters import RunFilters
from demur.rules.health import HealthStatus
from demur.rules.periods import Interval, fitting_interval
from demur.rules.vocabulary import Dimension, Source, Verdict
from demur.storage.selection import busy_hours, latest_eval
from demur.storage.store import Tx
from demur.verification.funnel import has_gate_runs, read_gate_figures

router = APIRouter()


class Pair(StrEnum):
    REFUSING = "refusing"
    ANSWERING = "answering"


_PAIRS = {
    Pair.REFUSING: ("refusal_accuracy", "refusal_recall"),
    Pair.ANSWERING: ("answer_precision", "answer_recall"),
}


@router.get("/")
def overview(view: CurrentView) -> HTMLResponse:
    with view.project.read() as tx:
        if not busy_hours(tx, RunFilters(), 1):
            return page(view, "overview/welcome.html", has_golden=bool(list_sets(tx)))
        view = view.narrowed(source=one_source(tx, view.filters))
        facets = read_facets(tx)
        metrics = read_metrics(tx, view.filters)
        details = _details(tx, view, metrics, facets) if metrics.runs else {}
    return page(view, "overview/page.html", metrics=metrics, facets=facets, **details)


def _details(tx: Tx, view: View, metrics: Metrics, facets: dict[str, list[str]]) -> dict[str, Any]:
    filters = view.filters
    varied = (Dimension.PROMPT_VERSION, Dimension.MODEL, Dimension.AGENT, Dimension.EVAL_ID)
    by = view.choice(
        "by", Dimension, next((d for d in varied if len(facets[d]) > 1), Dimension.AGENT)
    )
    pair = view.choice("pair", Pair, Pair.REFUSING)
    timeline = _timeline(tx, view, metrics)
    reasons = read_reasons(tx, filters)
    return {
        "causes": _causes(reasons, metrics),
        "latest_eval": _latest_eval(tx, filters),
        "unverified": count_unverified(tx, filters),
        "eval_gap": read_eval_gap(tx, filters) if facets["eval_id"] else None,
        "gate": read_gate_figures(tx, filters) if has_gate_runs(tx) else None,
        "changes": [(change, timeline.comparison(change)) for change in timeline.changes],
        "trend": read_trend(tx, filters),
        "interval": timeline.interval,
        "pair": pair,
        "pair_rates": _PAIRS[pair],
        "accuracy_chart": charts.accuracy_over_time(timeline, tx.project.bands),
        "pair_chart": charts.pair_over_time(timeline, *_PAIRS[pair]),
        "plane_chart": charts.path_on_plane(timeline, *_PAIRS[pair]),
        "reasons": reasons,
        "bands": tx.project.bands,
        "by": by,
        "groups": read_groups(tx, filters, by),
    }


def _timeline(tx: Tx, view: View, metrics: Metrics) -> charts.Timeline:
    filters, zone = view.filters, view.zone
    span = covered_span(tx, filters)
    fitting = fitting_interval(span[1] - span[0] if span else timedelta())
    interval = view.choice("interval", Interval, fitting)
    edges = edges_for(tx, filters, interval, zone)
    periods = [
        charts.Period(point, max(start, filters.start or start), min(end, filters.end or end))
        for point, (start, end) in zip(
            read_series(tx, filters, interval, zone)[0].points, pairwise(edges), strict=True
        )
    ]
    changes = read_changes(tx, filters, edges)
    return charts.Timeline(periods, interval, zone, changes, view.links, metrics)


def _causes(reasons: list[Reason], metrics: Metrics) -> list[tuple[Cause, int]]:
    refusals = {(reason.code, Verdict.TRUE_REFUSAL): reason.true for reason in reasons}
    refusals |= {(reason.code, Verdict.FALSE_REFUSAL): reason.false for reason in reasons}
    return diagnose(refusals, healthy=metrics.health.status == HealthStatus.HEALTHY)


def _latest_eval(tx: Tx, filters: RunFilters) -> tuple[str, Metrics] | None:
    """Beside live traffic. An eval has its own environment, so that filter is left behind."""
    if filters.source != Source.LIVE:
        return None
    kept = ("start", "end", "agent", "model", "prompt_version")
    scope = RunFilters(**{name: getattr(filters, name) for name in kept})
    eval_id = latest_eval(tx, scope)
    return (eval_id, read_metrics(tx, scope.replace(eval_id=[eval_id]))) if eval_id else None
