"""The figures of the Thresholds screen."""

from collections.abc import Sequence
from typing import Any

from demur.metrics.thresholds import ThresholdPoint
from demur.pages.chart_layout import (
    FIRST,
    MUTED,
    SECOND,
    Trace,
    base_layout,
    figure,
    scatter,
    share_axis,
)
from demur.pages.links import Links
from demur.rules.display import likely_share, share


def rates_by_threshold(
    points: Sequence[ThresholdPoint], at: float, wanted: float, links: Links
) -> dict[str, Any] | None:
    known = [point for point in points if point.answer_precision.value is not None]
    if not known:
        return None
    # A point's figures apply from just above the previous threshold, so draw steps.
    unseen = {"x": [p.threshold for p in known], "mode": "lines", "hoverinfo": "skip"}
    edge = {"width": 0, "shape": "vh"}
    band = {"fill": "tonexty", "fillcolor": "var(--band)"}
    precisions = [p.reading("answer_precision") for p in known]
    traces = [
        scatter(y=[(each.worst or each).low for each in precisions], line=edge, **unseen),
        scatter(y=[p.answer_precision.high for p in known], line=edge, **unseen, **band),
    ]
    for name, line in (
        ("answer_precision", {"color": FIRST}),
        ("answer_recall", {"color": SECOND, "dash": "dot"}),
    ):
        xy = {"x": [p.threshold for p in points], "y": [getattr(p, name).value for p in points]}
        traces.append(_trace(points, links, line=line | {"shape": "vh"}, mode="lines", **xy))
    layout = base_layout({"range": [0, 1], "title": {"text": "Threshold"}}, share_axis(0))
    goal = {"color": "var(--good)", "width": 1, "dash": "dash"}
    layout["shapes"] = [
        {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "line": {"color": MUTED}},
        {"type": "line", "x0": 0, "x1": 1, "y0": wanted, "y1": wanted, "line": goal},
    ]
    return figure(traces, layout)


def precision_recall_curve(
    points: Sequence[ThresholdPoint], chosen: ThresholdPoint, links: Links
) -> dict[str, Any] | None:
    placed = [
        (point, x, y)
        for point in points
        if (x := point.answer_recall.value) is not None
        and (y := point.answer_precision.value) is not None
    ]
    if not placed:
        return None
    known, xs, ys = zip(*placed, strict=True)
    curve = _trace(known, links, x=xs, y=ys, mode="lines+markers", line={"color": FIRST})
    curve["marker"] = {"size": 3}
    here = scatter(
        x=[chosen.answer_recall.value],
        y=[chosen.answer_precision.value],
        mode="markers",
        marker={"color": "var(--text)", "size": 11},
        hoverinfo="skip",
    )
    axes = share_axis(min(xs), "Answer recall"), share_axis(min(ys), "Answer precision")
    return figure([curve, here], base_layout(*axes))


def _trace(points: Sequence[ThresholdPoint], links: Links, **style: Any) -> Trace:
    return scatter(
        hovertext=[_hover(point) for point in points],
        hoverinfo="text",
        customdata=[links.here(at=point.threshold) for point in points],
        **style,
    )


def _hover(point: ThresholdPoint) -> str:
    precision = point.reading("answer_precision")
    return (
        f"Refusing under {point.threshold:g}<br>"
        f"Answer precision <b>{share(precision)}</b> "
        f"{likely_share(precision)}<br>"
        f"Answer recall <b>{share(point.reading('answer_recall'))}</b>"
    )
