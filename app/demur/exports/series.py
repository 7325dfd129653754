"""Exporting the points behind the charts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from demur.formats.export_lines import Format, export_line, export_table
from demur.metrics.estimates.estimator import ESTIMATED_RATES
from demur.metrics.series import Series
from demur.rules.rates import FORMULAS, WORST_CASES
from demur.rules.vocabulary import Outcome, Verdict

_RATE_PARTS = ("low", "high", "numerator", "denominator")
_ESTIMATE_PARTS = {"estimate": "value", "estimate_low": "low", "estimate_high": "high"}
# New columns go last, for programs that read the others by position.
_LAST = "unanswered_rate"


def _columns(rates: Iterable[str]) -> Iterator[str]:
    return (name for rate in rates for name in (rate, *(f"{rate}_{p}" for p in _RATE_PARTS)))


SERIES_COLUMNS = (
    *("group", "start", "runs", *Outcome, *Verdict, "maybe_retrieval_misses", "disputed"),
    *_columns(rate for rate in FORMULAS if rate != _LAST),
    *(f"{rate}_{part}" for rate in ESTIMATED_RATES if rate != _LAST for part in _ESTIMATE_PARTS),
    "retrieval_misses",
    *_columns([_LAST]),
    *(f"{_LAST}_{part}" for part in _ESTIMATE_PARTS),
    *(f"{rate}_worst_case{basis}" for rate in WORST_CASES for basis in ("", "_estimate")),
)


def export_series(series: Sequence[Series], format: Format) -> Iterator[str]:
    points = (
        {"group": each.group, "start": point.start} | asdict(point)
        for each in series
        for point in each.points
    )
    if format == Format.CSV:
        return export_table(SERIES_COLUMNS, map(_table_row, points))
    return (export_line("point", point) for point in points)


def _table_row(point: dict[str, Any]) -> dict[str, Any]:
    return {
        **point,
        **point["outcomes"],
        **point["verdicts"],
        **{rate: point[rate]["value"] for rate in FORMULAS},
        **{f"{rate}_{part}": point[rate][part] for rate in FORMULAS for part in _RATE_PARTS},
        **{f"{rate}_worst_case": bounds["low"] for rate, bounds in point["bounds"].items()},
        **{
            f"{rate}_worst_case_estimate": estimate["value"]
            for rate, estimate in point["worst_case_estimates"].items()
            if estimate
        },
        **{
            f"{rate}_{part}": estimate[field]
            for rate, estimate in point["estimates"].items()
            if estimate
            for part, field in _ESTIMATE_PARTS.items()
        },
    }
