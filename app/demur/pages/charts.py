"""The Overview's figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby
from typing import Any

from demur.metrics.changes import Change
from demur.metrics.figures import Figures
from demur.metrics.series import Point
from demur.pages.links import Links
from demur.pages.plotting import (
    FIRST,
    MUTED,
    SECOND,
    Trace,
    base_layout,
    figure,
    label,
    plain,
    scatter,
    share_axis,
)
from demur.rules.health import Bands
from demur.rules.periods import Interval
from demur.rules.rates import Reading
from demur.rules.wording import RATE_NAMES, likely, percent

_PERIOD_NAMES = {
    Interval.HOUR: "%d %b, %H:%M",
    Interval.DAY: "%d %b",
    Interval.WEEK: "%d %b",
    Interval.MONTH: "%b %Y",
}
_MOST_ERROR_BARS = 60


@dataclass(frozen=True)
class Period:
    """A point, with the part of its period that the filters cover."""

    point: Point
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Timeline:
    periods: Sequence[Period]
    interval: Interval
    zone: tzinfo
    changes: Sequence[Change]
    links: Links
    overall: Figures

    def reading(self, period: Period, rate: str) -> Reading | None:
        """Amid estimates, a figure of the judged runs alone would look like a change: a gap.

        Refusal accuracy is the exception, as it does not depend on how many answers were read.
        """
        found = period.point.reading(rate)
        unlike = (
            found.partial and rate != "refusal_accuracy" and self.overall.reading(rate).estimated
        )
        return None if found.value is None or unlike else found

    def value(self, period: Period, rate: str) -> float | None:
        found = self.reading(period, rate)
        return found.value if found else None

    def clock(self, moment: datetime) -> str:
        """plotly knows no zones, so it is given the wall clock."""
        return moment.astimezone(self.zone).replace(tzinfo=None).isoformat(timespec="seconds")

    def middle(self, period: Period) -> str:
        """At the start, a week's dip would be drawn before the midweek change that caused it."""
        return self.clock(period.start + (period.end - period.start) / 2)

    def name(self, period: Period) -> str:
        return period.point.start.strftime(_PERIOD_NAMES[self.interval]).removeprefix("0")

    def link(self, period: Period, rate: str) -> str:
        return self.links.runs_behind(rate, **{"from": period.start, "to": period.end})

    def comparison(self, change: Change) -> str:
        """The Compare screen, on the two sides of a change."""
        sides = {"by": change.dimension, "a": change.previous, "b": change.value}
        return self.links.filtered("/compare", **sides)

    def hover(self, period: Period, *rates: str) -> str:
        lines = [("Week of " if self.interval == Interval.WEEK else "") + self.name(period)]
        for name in rates:
            found = period.point.reading(name)
            counts = f"{found.rate.numerator:,} of {found.rate.denominator:,}"
            basis = (
                " judged; estimated" if found.estimated else " judged only" if found.partial else ""
            )
            lines.append(
                f"{RATE_NAMES[name][0]} <b>{percent(found.value)}</b><br>"
                f"{counts}{basis}, {likely(found.low, found.high)}"
            )
        return "<br>".join(lines)


def accuracy_over_time(timeline: Timeline, bands: Bands) -> dict[str, Any] | None:
    rates = [period.point.reading("refusal_accuracy") for period in timeline.periods]
    lows = [rate.low for rate in rates if rate.low is not None]
    if not lows:
        return None
    layout = _time_layout(timeline, floor=min(*lows, bands.too_aggressive_under))
    for level, colour in (
        (bands.healthy_from, "var(--good)"),
        (bands.too_aggressive_under, "var(--bad)"),
    ):
        line = {"color": colour, "width": 1, "dash": "dash"}
        across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
        layout["shapes"].append(across | {"y0": level, "y1": level, "line": line})
    traces = [*_interval_band(timeline), _line(timeline, "refusal_accuracy", FIRST, "circle")]
    return figure(traces, layout)


def pair_over_time(timeline: Timeline, precision: str, recall: str) -> dict[str, Any] | None:
    plotted = (timeline.value(p, name) for p in timeline.periods for name in (precision, recall))
    values = [value for value in plotted if value is not None]
    if not values:
        return None
    traces = [
        _line(timeline, precision, FIRST, "circle"),
        _line(timeline, recall, SECOND, "diamond"),
    ]
    return figure(traces, _time_layout(timeline, floor=min(values)))


def path_on_plane(timeline: Timeline, precision: str, recall: str) -> dict[str, Any] | None:
    placed = [
        (period, x, y)
        for period in timeline.periods
        if (x := timeline.value(period, recall)) is not None
        and (y := timeline.value(period, precision)) is not None
    ]
    if not placed:
        return None
    periods, xs, ys = zip(*placed, strict=True)
    last = len(periods) - 1
    path = scatter(
        x=xs,
        y=ys,
        mode="lines+markers",
        line={"color": "var(--band-edge)", "width": 1.5},
        marker={
            "color": FIRST,
            "size": [12 if n == last else 7 for n in range(last + 1)],
            "opacity": [0.3 + 0.7 * (n + 1) / (last + 1) for n in range(last + 1)],
        },
        hovertext=[timeline.hover(period, precision, recall) for period in periods],
        hoverinfo="text",
        customdata=[timeline.link(period, precision) for period in periods],
    )
    layout = base_layout(
        share_axis(min(xs), RATE_NAMES[recall][0]), share_axis(min(ys), RATE_NAMES[precision][0])
    )
    # The start, the lowest point and the end tell the story; more dates would collide.
    for n in {0, ys.index(min(ys)), last}:
        text = timeline.name(periods[n]) + (" (latest)" if n == last and last else "")
        # Each label points in from the side that has room, and at a height of its own.
        leftwards = xs[n] > sum(layout["xaxis"]["range"]) / 2
        downwards = ys[n] > sum(layout["yaxis"]["range"]) / 2
        offset = {
            "ax": -60 if leftwards else 60,
            "ay": (48 if n == last else 22) * (1 if downwards else -1),
        }
        pointer = {"showarrow": True, "arrowcolor": MUTED, "arrowwidth": 1, "standoff": 5}
        layout["annotations"].append(
            label(text, "var(--text)", x=xs[n], y=ys[n], xanchor="center", **offset, **pointer)
        )
    return figure([path], layout)


def _line(timeline: Timeline, rate: str, colour: str, symbol: str) -> Trace:
    periods = timeline.periods
    return scatter(
        x=[timeline.middle(period) for period in periods],
        y=[timeline.value(period, rate) for period in periods],
        name=RATE_NAMES[rate][0],
        mode="lines+markers",
        line={"color": colour, "width": 2},
        marker={"symbol": symbol, "size": 7 if len(periods) < _MOST_ERROR_BARS else 4},
        hovertext=[timeline.hover(period, rate) for period in periods],
        hoverinfo="text",
        customdata=[timeline.link(period, rate) for period in periods],
    )


def _interval_band(timeline: Timeline) -> list[Trace]:
    """A band over each unbroken stretch of points, and a bar through each point that is alone."""
    band: list[tuple[str | None, float | None]] = []
    bars: list[tuple[str | None, float | None]] = []
    for known, stretch in groupby(
        timeline.periods, lambda p: p.point.refusal_accuracy.denominator > 0
    ):
        rates = [
            (timeline.middle(period), period.point.reading("refusal_accuracy"))
            for period in stretch
        ]
        if known:
            outline = [(x, r.high) for x, r in rates] + [(x, r.low) for x, r in reversed(rates)]
            (band if len(rates) > 1 else bars).extend([*outline, (None, None)])
    styles = (
        (band, {"fill": "toself", "fillcolor": "var(--band)", "line": {"width": 0}}),
        (bars, {"line": {"color": "var(--band-edge)", "width": 5}}),
    )
    return [
        scatter(x=[x for x, _ in xy], y=[y for _, y in xy], mode="lines", hoverinfo="skip", **style)
        for xy, style in styles
        if xy
    ]


def _time_layout(timeline: Timeline, floor: float) -> dict[str, Any]:
    ends = (timeline.periods[0].start, timeline.periods[-1].end)
    time_axis = {
        "type": "date",
        "range": [timeline.clock(moment) for moment in ends],
        "title": {"text": f"By {timeline.interval} · {timeline.zone}"},
        "tickformat": "%H:%M<br>%-d %b" if timeline.interval == Interval.HOUR else "%-d %b",
        "showgrid": False,
        "tickangle": 0,
    }
    if timeline.interval != Interval.HOUR and (ends[1] - ends[0]).days < 8:
        time_axis["dtick"] = 86_400_000  # Left alone, plotly would name one day several times.
    if (ends[1] - ends[0]).days > 300:
        time_axis["tickformat"] = "%b %Y"
    layout = base_layout(time_axis, share_axis(floor))
    for n, change in enumerate(timeline.changes):
        x, line = timeline.clock(change.at), {"color": MUTED, "width": 1, "dash": "dot"}
        layout["shapes"].append(
            {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": line}
        )
        short = change.value if len(change.value) <= 18 else change.value[:17] + "…"
        place = {"x": x, "yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 13 * (n % 2)}
        hover = plain(f"{change.dimension.replace('_', ' ').capitalize()}: {change.value}")
        # An annotation has no `customdata`, so its name carries the link.
        link = timeline.comparison(change)
        layout["annotations"].append(
            label(short, FIRST, xanchor="center", hovertext=hover, name=link, **place)
        )
    layout["margin"]["t"] = 34 if timeline.changes else 10
    return layout
