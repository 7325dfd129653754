"""The Overview: how the agent is now, what changed, and what should be fixed."""

from enum import StrEnum
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.compare.eval_gap import read_eval_gap
from demur.errors import InvalidInputError
from demur.findings.causes import count_unverified
from demur.golden.sets import list_sets
from demur.metrics.breakdowns import read_breakdown, read_reasons
from demur.metrics.facets import read_facets
from demur.metrics.figures import Figures, FigureTable
from demur.metrics.summary import (
    Assessment,
    count_draws,
    read_assessment,
    read_review_counts,
    warnings_of,
)
from demur.overview.advice import read_causes
from demur.overview.status import ACCURACY, Status, read_status
from demur.overview.timeline import Period, Timeline
from demur.pages.charts import Charts, Line, comparison_link, period_links
from demur.pages.rendering import page
from demur.pages.view import CurrentView, View
from demur.queries.conditions import (
    count_doubtful_times,
    default_source,
    hours_with_runs,
    latest_eval,
    time_extent,
    without_doubtful_times,
)
from demur.rules.filters import RunFilters
from demur.rules.health import HealthWarning
from demur.rules.instants import now
from demur.rules.periods import Interval, fitting_interval
from demur.rules.vocabulary import AGENT_DIMENSIONS, Dimension, Source
from demur.runs.unreadable import find_unreadable
from demur.storage.store import Tx
from demur.topics.fixes import list_fixes
from demur.topics.guards import list_outdated_fixes
from demur.topics.ranking import list_pressing
from demur.verification.funnel import has_gate_runs, read_gate_figures

router = APIRouter()

# More points than this make the precision-recall chart hard to read.
_MOST_ON_PLANE = 5
_TOP_FIXES = 3
_MOST_GROUPS = 30


class RatePair(StrEnum):
    REFUSING = "refusing"
    ANSWERING = "answering"


_PAIRS = {
    RatePair.REFUSING: ("refusal_accuracy", "refusal_recall"),
    RatePair.ANSWERING: ("answer_precision", "answer_recall"),
}


@router.get("/")
def overview(view: CurrentView) -> HTMLResponse:
    with view.project.read() as tx:
        if not hours_with_runs(tx, RunFilters(), 1):
            return page(view, "overview/welcome.html", has_golden=bool(list_sets(tx)))
        view = view.narrowed(source=default_source(tx, view.filters))
        values: dict[str, Any] = {"facets": read_facets(tx), "status": None}
        values["outdated_fixes"] = []
        values["doubtful_times"] = count_doubtful_times(tx, view.filters)
        if extent := time_extent(tx, view.filters):
            timeline = Timeline(tx, without_doubtful_times(tx, view.filters), extent, view.zone)
            values["status"] = status = read_status(tx, timeline)
            if missed := status.warnings.get(HealthWarning.MISSED_REFUSALS):
                values["outdated_fixes"] = list_outdated_fixes(tx, missed.filters)
            values |= _what_to_fix(tx, view.filters, timeline, status)
            values |= _charts(tx, view, timeline) | _tables(tx, view, values["facets"])
    return page(view, "overview/page.html", **values)


def _charts(tx: Tx, view: View, timeline: Timeline) -> dict[str, Any]:
    fitting = fitting_interval(timeline.end - timeline.start)
    interval = view.choice("interval", Interval, fitting) if view.links.one("interval") else None
    pair = view.choice("pair", RatePair, RatePair.REFUSING)
    changed_at = {change.at for change in timeline.changes}
    try:
        calendar = timeline.by_calendar(interval) if interval else None
    except InvalidInputError:
        view.problems["interval"] = (
            "That is too many points for this range. Choose a longer period, or a shorter range."
        )
        interval = calendar = None
    accuracy, precision, recall = (
        Line(rate, calendar or timeline.by_labels(rate), changed_at)
        for rate in (ACCURACY, *_PAIRS[pair])
    )
    path = Line(recall.rate, timeline.by_labels(recall.rate, _MOST_ON_PLANE))
    fixes = list_fixes(tx, timeline.start, view.filters.end or now())
    charts = Charts(timeline, view.zone, view.links, fixes)
    return {
        "fixes": fixes,
        "interval": interval,
        "export_interval": interval or fitting,
        "pair": pair,
        "lines": {"accuracy": accuracy, "precision": precision, "recall": recall},
        "changes": [(each, comparison_link(view.links, each)) for each in timeline.changes],
        "accuracy_chart": charts.accuracy(accuracy, tx.project.bands),
        "pair_chart": charts.pair(precision, recall),
        "plane_chart": charts.plane(precision.rate, path),
        "period_of": partial(timeline.period, view.filters),
        "within": partial(period_links, view.links),
        "whole": _whole(tx, view.filters, timeline),
    }


def _whole(tx: Tx, filters: RunFilters, timeline: Timeline) -> Period:
    """Every run, even those whose doubtful times keep them off the timeline."""
    if count_doubtful_times(tx, filters):
        table = FigureTable(tx, filters)
    else:
        table = timeline.table(timeline.edges[0], timeline.edges[-1])
    return timeline.period(filters, Figures(**table.fields()))


def _what_to_fix(tx: Tx, filters: RunFilters, timeline: Timeline, status: Status) -> dict[str, Any]:
    """The top topics or, if there are none, the causes behind the headline's refusals."""
    to_fix = list_pressing(tx, filters, _TOP_FIXES) if filters.source == Source.LIVE else None
    if to_fix and to_fix.total:
        return {"to_fix": to_fix}
    causes = read_causes(tx, status.period.filters, timeline.edges)
    return {
        "to_fix": to_fix if to_fix and to_fix.waiting and not causes else None,
        "causes": causes,
    }


def _tables(tx: Tx, view: View, facets: dict[str, list[str]]) -> dict[str, Any]:
    filters = view.filters
    preferred = (Dimension.PROMPT_VERSION, Dimension.MODEL, Dimension.AGENT, Dimension.EVAL_ID)
    varied = (each for each in preferred if len(facets[each]) > 1)
    by = view.choice("by", Dimension, next(varied, Dimension.AGENT))
    review = read_review_counts(tx, filters)
    return {
        "latest_eval": _latest_eval(tx, filters) if facets["eval_id"] else None,
        "review": review,
        "drawn": count_draws(tx, filters) if review.skipped or review.unsure else None,
        "unreadable": find_unreadable(tx),
        "unverified": count_unverified(tx, filters),
        "eval_gap": read_eval_gap(tx, filters) if facets["eval_id"] else None,
        "gate": read_gate_figures(tx, filters) if has_gate_runs(tx) else None,
        "reasons": read_reasons(tx, filters),
        "bands": tx.project.bands,
        "by": by,
        "breakdown": read_breakdown(tx, filters, by, _MOST_GROUPS),
        "warnings_of": warnings_of,
    }


def _latest_eval(tx: Tx, filters: RunFilters) -> tuple[str, Assessment] | None:
    """The eval shown beside live traffic. It has its own environment, so that filter is dropped."""
    if filters.source != Source.LIVE:
        return None
    kept = {"start", "end", *AGENT_DIMENSIONS} - {"environment"}
    scope = RunFilters(**{name: getattr(filters, name) for name in kept})
    if not (eval_id := latest_eval(tx, scope)):
        return None
    scope = scope.replace(eval_id=[eval_id])
    return eval_id, read_assessment(tx, scope, FigureTable(tx, scope))
