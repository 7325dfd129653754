"""Exporting the points behind the charts."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from demur.formats.export import Format, export_line, export_table
from demur.metrics.series import Series
from demur.rules.estimation import ESTIMATED_RATES
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import Outcome, Verdict

_RATE_PARTS = ("low", "high", "numerator", "denominator")
_ESTIMATE_PARTS = {"estimate": "value", "estimate_low": "low", "estimate_high": "high"}
SERIES_COLUMNS = (
    *("group", "start", "runs", *Outcome, *Verdict, "maybe_retrieval_misses", "disputed"),
    *(name for rate in FORMULAS for name in (rate, *(f"{rate}_{part}" for part in _RATE_PARTS))),
    *(f"{rate}_{part}" for rate in ESTIMATED_RATES for part in _ESTIMATE_PARTS),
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
        **{
            f"{rate}_{part}": estimate[field]
            for rate, estimate in point["estimates"].items()
            if estimate
            for part, field in _ESTIMATE_PARTS.items()
        },
    }
