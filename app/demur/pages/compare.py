"""Compare: is one version better than another, and what changed between them."""

from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.compare.comparison import SameSidesError, arms, compare, values_of
from demur.compare.differences import ITEM_COUNTS, attempts_behind, read_flips, read_prompts
from demur.compare.pairs import read_pairs
from demur.errors import InvalidInputError
from demur.metrics.facets import read_facets
from demur.pages.rendering import page
from demur.pages.view import CurrentView, View
from demur.rules.fields import read_cursor
from demur.rules.filters import NOT_SET
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import Dimension, Source
from demur.runs.lookup import list_runs_by_key
from demur.storage.store import Tx

router = APIRouter()

# In menu order. A dimension with no title here comes last, under its own name.
_TITLES = {
    Dimension.PROMPT_VERSION: "Prompt versions",
    Dimension.MODEL: "Models",
    Dimension.EVAL_ID: "Evals",
    Dimension.AGENT: "Agents",
    Dimension.ENVIRONMENT: "Environments",
    Dimension.SOURCE: "Evals and live",
}
DIMENSIONS = _TITLES | {d: _TITLES.get(d, d.replace("_", " ").capitalize()) for d in Dimension}
_FLIPS_A_PAGE = 20
_RUNS_A_PAGE = 50


@router.get("/compare")
def compare_page(view: CurrentView) -> HTMLResponse:
    with view.project.read() as tx:
        facets = read_facets(tx)
        varied = (each for each in DIMENSIONS if len(facets.get(each, ())) > 1)
        by = view.choice("by", Dimension, next(varied, Dimension.PROMPT_VERSION))
        view = _narrowed(tx, view, by)
        values = values_of(tx, view.filters, by)
        a, b = _sides(values, view.links.one("a"), view.links.one("b"))
        details = _details(tx, view, by, a, b) if a and b else {}
    shown = {"by": by, "a": a, "b": b, "values": values, "dimensions": DIMENSIONS}
    return page(view, "compare/page.html", facets=facets, **shown, **details)


@router.get("/compare/runs")
def paired_runs_page(
    view: CurrentView,
    by: Dimension = Dimension.PROMPT_VERSION,
    a: str = NOT_SET,
    b: str = NOT_SET,
    side: Literal["a", "b"] = "b",
    figure: str = "shared",
    cursor: str | None = None,
) -> HTMLResponse:
    """No filter selects the runs behind a paired figure, so they are paired again here."""
    if figure not in (figures := [*FORMULAS, *ITEM_COUNTS]):
        raise InvalidInputError.because(f"must be one of {', '.join(figures)}", "figure")
    place = "ab".index(side)
    with view.project.read() as tx:
        sides = arms(tx, view.filters, by, a, b)
        pairs, _ = read_pairs(tx, sides[0].filters, sides[1].filters)
        keys = [attempt.run_key for attempt in attempts_behind(pairs, figure)[place]]
        found = list_runs_by_key(tx, keys, limit=_RUNS_A_PAGE, cursor=cursor)
    shown = {"found": found, "figure": figure, "own": sides[place], "other": sides[1 - place]}
    return page(view, "compare/runs.html", **shown)


def _narrowed(tx: Tx, view: View, by: Dimension) -> View:
    """Narrow to one source. Evals are preferred if they hold both sides, as they can be paired."""
    unfiltered: dict[str, Any] = {by.value: None if by == Dimension.SOURCE else []}
    view = replace(
        view,
        filters=view.filters.replace(**unfiltered),
        links=view.links.assuming(**{by.value: None}, by=by),
    )
    if by == Dimension.SOURCE or (view.filters.source and by != Dimension.EVAL_ID):
        return view
    tested = set(values_of(tx, view.filters.replace(source=Source.EVAL), by))
    asked = {view.links.one("a"), view.links.one("b")} - {""}
    in_evals = len(tested) > 1 and asked <= tested
    is_eval = by == Dimension.EVAL_ID or view.filters.eval_id or in_evals
    return view.narrowed(source=Source.EVAL if is_eval else Source.LIVE)


def _sides(values: list[str], a: str, b: str) -> tuple[str, str]:
    """By default, b is the newest value and a is the one before it."""
    b = b or next((value for value in values if value != a), "")
    older = values[values.index(b) :] if b in values else []
    return a or next((value for value in older + values if value != b), ""), b


def _details(tx: Tx, view: View, by: Dimension, a: str, b: str) -> dict[str, Any]:
    try:
        before, after = arms(tx, view.filters, by, a, b)
    except SameSidesError:
        # This happens while the user changes one menu at a time, so it is not an error.
        return {}
    comparison, pairs = compare(tx, before, after)
    offset = read_cursor(view.links.one("cursor") or None)
    onward = offset + _FLIPS_A_PAGE
    flipped = comparison.paired.improved + comparison.paired.regressed
    return {
        "comparison": comparison,
        "arms": (before, after),
        "paired_links": view.links.within(view.filters).assuming(by=by, a=a, b=b),
        "flips": read_flips(tx, pairs, _FLIPS_A_PAGE, offset),
        "next": onward if onward < flipped else None,
        "prompts": read_prompts(tx, before.filters, after.filters),
    }
