"""Thresholds: what refusing under a given confidence would gain and cost."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.errors import InvalidInputError
from demur.metrics.facets import read_facets
from demur.metrics.threshold_sweep import Scored, downsample, every_threshold, lowest_reaching
from demur.metrics.thresholds import points_at, read_held_back, read_runs_behind, read_scored
from demur.pages import threshold_charts
from demur.pages.rendering import fragment, is_htmx, page
from demur.pages.view import CurrentView, View
from demur.queries.conditions import default_source
from demur.rules.fields import read_cursor
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import Outcome, Verdict
from demur.storage.store import Tx

router = APIRouter()

_POINTS_DRAWN = 200
_HELD_BACK_SHOWN = 10
_RUNS_A_PAGE = 50


@router.get("/compare/thresholds")
def thresholds_page(view: CurrentView) -> HTMLResponse:
    at = _number(view, "at", most=1)
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        scored = read_scored(tx, view.filters)
        if is_htmx(view.request) and at is not None:
            return fragment(view, "compare/at_threshold.html", **_at(tx, view, scored, at))
        details = _details(tx, view, scored, at) if scored else {}
        facets = read_facets(tx)
    return page(view, "compare/thresholds.html", facets=facets, **details)


@router.get("/compare/thresholds/runs")
def runs_behind_page(
    view: CurrentView, rate: str = "refusal_rate", cursor: str = ""
) -> HTMLResponse:
    if rate not in FORMULAS:
        raise InvalidInputError.because(f"must be one of {', '.join(FORMULAS)}", "rate")
    at, offset = _number(view, "at", most=1) or 0, read_cursor(cursor or None)
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        found = read_runs_behind(tx, view.filters, at, rate, _RUNS_A_PAGE + 1, offset)
    onward = offset + _RUNS_A_PAGE if found[_RUNS_A_PAGE:] else None
    shown = {"at": at, "rate": rate, "found": found[:_RUNS_A_PAGE], "next": onward}
    return page(view, "compare/behind_threshold.html", **shown)


def _details(tx: Tx, view: View, scored: Sequence[Scored], at: float | None) -> dict[str, Any]:
    wanted = _number(view, "percent", most=100)
    precision = 0.95 if wanted is None else wanted / 100
    allow_ungraded = view.links.one("allow_ungraded") == "true"
    lowest = lowest_reaching(scored, precision, allow_ungraded=allow_ungraded)
    if_allowed = lowest_reaching(scored, precision, allow_ungraded=True)
    if at is None:
        at = 0.5 if lowest is None else lowest
    points = points_at(scored, downsample(every_threshold(scored), _POINTS_DRAWN))
    here = _at(tx, view, scored, at)
    return here | {
        "precision": precision,
        "allow_ungraded": allow_ungraded,
        "recommended": None if lowest is None else points_at(scored, [lowest])[0],
        "needs_ungraded": lowest is None and if_allowed is not None,
        "any_ungraded": points[0].verdicts[Verdict.UNGRADED_ANSWER],
        "rates_chart": threshold_charts.rates_by_threshold(points, at, precision, view.links),
        "curve_chart": threshold_charts.precision_recall_curve(points, here["point"], view.links),
    }


def _at(tx: Tx, view: View, scored: Sequence[Scored], at: float) -> dict[str, Any]:
    answers = [each for each in scored if each.let_through[0] == Outcome.ANSWERED]
    return {
        "point": points_at(scored, [at])[0],
        "withheld": sum(each.runs for each in answers if each.confidence < at),
        "held_back": read_held_back(tx, view.filters, at, _HELD_BACK_SHOWN),
    }


def _number(view: View, name: str, most: int) -> float | None:
    if not (text := view.links.one(name)):
        return None
    with suppress(ValueError):
        if 0 <= float(text) <= most:
            return float(text)
    raise InvalidInputError.because(f"must be a number from 0 to {most}", name)
