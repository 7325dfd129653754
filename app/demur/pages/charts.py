"""The Overview's charts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

from demur.overview.changes import Change
from demur.overview.status import has_moved
from demur.overview.timeline import Period, Timeline
from demur.pages.chart_layout import (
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
from demur.pages.links import Links
from demur.rules.display import RATE_NAMES, likely_share, share
from demur.rules.filters import NOT_SET
from demur.rules.health import Bands
from demur.rules.rates import Reading
from demur.topics.fixes import Fix

_CROWDED = 60
_LONGEST_MARK = 24


@dataclass(frozen=True)
class _Style:
    colour: str
    band: str
    symbol: str


_FIRST, _SECOND = _Style(FIRST, "var(--band)", "circle"), _Style(SECOND, "var(--band-2)", "diamond")


@dataclass(frozen=True)
class Line:
    """One rate over time. A period with no fair reading is a gap."""

    rate: str
    periods: Sequence[Period]
    changed_at: Collection[datetime] = ()

    @cached_property
    def pieces(self) -> list[list[Period]]:
        """Break the line at a version change that moved it, or it would slope before the change."""
        pieces = [list(self.periods[:1])]
        for before, after in pairwise(self.periods):
            readings = before.reading(self.rate), after.reading(self.rate)
            if after.filters.start in self.changed_at and has_moved(*readings):
                pieces.append([])
            pieces[-1].append(after)
        return pieces

    @cached_property
    def points(self) -> list[tuple[Period, Reading]]:
        return [(each, reading) for each in self.periods if (reading := each.reading(self.rate))]

    @property
    def basis(self) -> str:
        readings = [reading for _, reading in self.points]
        kinds = {
            "estimated" if r.estimated else "judged" for r in readings if r.partial or r.estimated
        }
        if kinds == {"estimated", "judged"}:
            return "Estimated where there is a sample, else of the judged runs"
        if kinds:
            return "Estimated for all traffic" if "estimated" in kinds else "Of the judged runs"
        return "Measured"

    @property
    def has_thin_points(self) -> bool:
        return any(period.is_thin(self.rate) for period, _ in self.points)

    @property
    def has_ungraded(self) -> bool:
        return any(reading.worst for _, reading in self.points)


def period_links(links: Links, period: Period) -> Links:
    """Links whose filters select only this period."""
    filters = period.filters
    bounds = {"from": filters.start, "to": filters.end, "last": None}
    return links.assuming(
        eval_id=filters.eval_id or None, doubtful_time=filters.doubtful_time, **bounds
    )


def comparison_link(links: Links, change: Change) -> str:
    """A link to the Compare screen for the versions before and after an agent's change."""
    sides = {"by": change.dimension, "a": change.previous, "b": change.value}
    return links.filtered("/compare", agent=change.agent or NOT_SET, **sides)


@dataclass(frozen=True)
class Charts:
    timeline: Timeline
    zone: tzinfo
    links: Links
    fixes: Sequence[Fix] = ()

    def accuracy(self, line: Line, bands: Bands) -> dict[str, Any] | None:
        if not line.points:
            return None
        layout = self._time_layout(min(_floor(line), bands.too_aggressive_under))
        for level, colour in (
            (bands.healthy_from, "var(--good)"),
            (bands.too_aggressive_under, "var(--bad)"),
        ):
            dashes = {"color": colour, "width": 1, "dash": "dash"}
            across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
            layout["shapes"].append(across | {"y0": level, "y1": level, "line": dashes})
        return figure([*self._bands(line, _FIRST), *self._lines(line, _FIRST)], layout)

    def pair(self, precision: Line, recall: Line) -> dict[str, Any] | None:
        drawn = [each for each in ((precision, _FIRST), (recall, _SECOND)) if each[0].points]
        if not drawn:
            return None
        bands = [trace for each in drawn for trace in self._bands(*each)]
        lines = [trace for each in drawn for trace in self._lines(*each)]
        return figure(bands + lines, self._time_layout(min(_floor(line) for line, _ in drawn)))

    def plane(self, precision: str, recall: Line) -> dict[str, Any] | None:
        """Precision against recall over time. It needs at least two points."""
        placed = [(p, x, y) for p, x in recall.points if (y := p.reading(precision))]
        if len(placed) < 2:
            return None
        periods, xs, ys = zip(*placed, strict=True)
        path = scatter(
            x=[_centre(x) for x in xs],
            y=[_centre(y) for y in ys],
            error_x=_ungraded_bars(xs),
            error_y=_ungraded_bars(ys),
            mode="lines+markers",
            line={"color": FIRST, "width": 1.5},
            marker={"color": FIRST, "size": [7] * (len(periods) - 1) + [13]},
            hovertext=[_hover(period, precision, recall.rate) for period in periods],
            hoverinfo="text",
            customdata=[self._link(period, precision) for period in periods],
        )
        layout = base_layout(
            share_axis(min(map(_low, xs)), RATE_NAMES[recall.rate][0]),
            share_axis(min(map(_low, ys)), RATE_NAMES[precision][0]),
        )
        layout["annotations"] = list(_dates(periods, path, layout))
        return figure([path], layout)

    def _lines(self, line: Line, style: _Style) -> Iterator[Trace]:
        """With ungraded answers there are two lines: all of them wrong, and all of them right."""
        thin = [period.is_thin(line.rate) for period, _ in line.points]
        stroke = {"width": 1, "dash": "dot"} if sum(thin) * 2 > len(thin) else {"width": 2}
        size = 7 if len(line.periods) < _CROWDED else 4
        for periods in line.pieces:
            best = [period.reading(line.rate) for period in periods]
            worst = [reading and (reading.worst or reading) for reading in best]
            symbols = [style.symbol + "-open" * period.is_thin(line.rate) for period in periods]
            for readings in (worst, best) if line.has_ungraded else (best,):
                yield scatter(
                    x=[self._middle(period) for period in periods],
                    y=[reading and reading.value for reading in readings],
                    name=RATE_NAMES[line.rate][0],
                    mode="lines+markers",
                    line={"color": style.colour, **stroke},
                    marker={"symbol": symbols, "size": size},
                    hovertext=[_hover(period, line.rate) for period in periods],
                    hoverinfo="text",
                    customdata=[self._link(period, line.rate) for period in periods],
                )

    def _bands(self, line: Line, style: _Style) -> Iterator[Trace]:
        """The confidence band, drawn to both ends of each unbroken series of periods."""
        fill = {"fill": "toself", "fillcolor": style.band, "line": {"width": 0}}
        for periods in line.pieces:
            pairs = [(period, period.reading(line.rate)) for period in periods]
            for _, group in groupby(pairs, lambda pair: pair[1] is None):
                if stretch := [(period, reading) for period, reading in group if reading]:
                    yield scatter(**self._outline(stretch), mode="lines", hoverinfo="skip", **fill)

    def _outline(self, stretch: Sequence[tuple[Period, Reading]]) -> dict[str, Any]:
        (first, opening), (last, closing) = stretch[0], stretch[-1]
        # A few runs of one moment would otherwise have a band with no width.
        spare = max(self._margin - (last.end - first.start), timedelta()) / 2
        places = [
            (self._clock(first.start - spare), opening),
            *((self._middle(period), reading) for period, reading in stretch),
            (self._clock(last.end + spare), closing),
        ]
        return {
            "x": [x for x, _ in (*places, *reversed(places))],
            "y": [r.high for _, r in places] + [_low(r) for _, r in reversed(places)],
        }

    @property
    def _margin(self) -> timedelta:
        return max((self.timeline.end - self.timeline.start) / 50, timedelta(minutes=1))

    def _time_layout(self, floor: float) -> dict[str, Any]:
        start, end, margin = self.timeline.start, self.timeline.end, self._margin
        time_axis = {
            "type": "date",
            "range": [self._clock(start - margin), self._clock(end + margin)],
            "title": {"text": str(self.zone)},
            "tickformat": "%b %Y" if (end - start).days > 300 else "%-d %b",
            "showgrid": False,
            "tickangle": 0,
        }
        if (end - start).days < 2:
            time_axis["tickformat"] = "%H:%M<br>%-d %b"
        elif (end - start).days < 8:
            time_axis["dtick"] = 86_400_000  # Left alone, plotly would name one day several times.
        layout = base_layout(time_axis, share_axis(floor))
        for number, change in enumerate(self.timeline.changes):
            self._mark(layout, change, row=number % 2)
        for fix in self.fixes:
            self._mark_fix(layout, fix)
        layout["margin"]["t"] = 34 if self.timeline.changes else 10
        return layout

    def _mark(self, layout: dict[str, Any], change: Change, row: int) -> None:
        x, dots = self._clock(change.at), {"color": MUTED, "width": 1, "dash": "dot"}
        layout["shapes"].append(
            {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": dots}
        )
        names = [_shortened(name) for name in (change.agent, change.value) if name]
        place = {"x": x, "yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 13 * row}
        what = change.dimension.replace("_", " ").capitalize()
        hover = plain(f"{what}: {change.previous} to {change.value}")
        # An annotation has no `customdata`, so its name carries the link.
        link = comparison_link(self.links, change)
        layout["annotations"].append(
            label(" ".join(names), FIRST, xanchor="center", hovertext=hover, name=link, **place)
        )

    def _mark_fix(self, layout: dict[str, Any], fix: Fix) -> None:
        x = self._clock(min(fix.at, self.timeline.end))
        dots = {"color": "var(--good)", "width": 1, "dash": "dot"}
        layout["shapes"].append(
            {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": dots}
        )
        place = {"x": x, "yref": "paper", "y": 0, "xanchor": "right", "yanchor": "bottom"}
        link = self.links.filtered(f"/fixes/{fix.topic_id}")
        layout["annotations"].append(
            label("Fix", "var(--good)", hovertext=plain(fix.title[:80]), name=link, **place)
        )

    def _clock(self, moment: datetime) -> str:
        """plotly knows no zones, so it is given the wall clock."""
        return moment.astimezone(self.zone).replace(tzinfo=None).isoformat(timespec="seconds")

    def _middle(self, period: Period) -> str:
        return self._clock(period.start + (period.end - period.start) / 2)

    def _link(self, period: Period, rate: str) -> str:
        return period_links(self.links, period).runs_behind(rate)


def _hover(period: Period, *rates: str) -> str:
    is_short = period.end - period.start <= timedelta(hours=1)
    lines = [plain(f"{period.name}, {period.start:%H:%M}" if is_short else period.name)]
    for name in rates:
        found = period.figures.reading(name)
        counts = f"{found.rate.numerator:,} of {found.rate.denominator:,}"
        if found.estimated:
            counts = f"Estimated from {found.rate.denominator:,} judged"
        elif found.partial:
            counts += " judged"
        lines += [
            f"{RATE_NAMES[name][0]} <b>{share(found)}</b>",
            f"{counts}, {likely_share(found)}",
        ]
        if period.is_thin(name):
            lines.append("Too few to lean on")
    return "<br>".join(lines)


def _dates(periods: Sequence[Period], path: Trace, layout: dict[str, Any]) -> Iterator[Any]:
    """Date labels in a column beside the points, with leader lines, so that none overlap."""
    (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
    on_left = min(path["x"]) - left > right - max(path["x"])
    gap = (right - left) * 0.06
    column = min(path["x"]) - gap if on_left else max(path["x"]) + gap
    pointer = {"showarrow": True, "arrowcolor": "var(--edge)", "arrowwidth": 1, "standoff": 5}
    pointer |= {"axref": "x", "ayref": "y", "xanchor": "right" if on_left else "left"}
    for row, n in enumerate(sorted(range(len(periods)), key=lambda n: path["y"][n]), start=1):
        text = _shortened(periods[n].name) + (" (latest)" if n == len(periods) - 1 else "")
        height = bottom + (top - bottom) * row / (len(periods) + 1)
        point = {"x": path["x"][n], "y": path["y"][n]}
        yield label(text, "var(--text)", ax=column, ay=height, **point, **pointer)


def _ungraded_bars(readings: Sequence[Reading]) -> dict[str, Any]:
    lengths = [(reading.value or 0) - _centre(reading) for reading in readings]
    return {"array": lengths, "visible": any(lengths), "color": FIRST, "thickness": 1, "width": 0}


def _centre(reading: Reading) -> float:
    return ((reading.value or 0) + ((reading.worst or reading).value or 0)) / 2


def _low(reading: Reading) -> float:
    return (reading.worst or reading).low or 0


def _floor(line: Line) -> float:
    return min(_low(reading) for _, reading in line.points)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_MARK else name[: _LONGEST_MARK - 1] + "…"
