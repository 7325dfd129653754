"""What all charts share. Colours are CSS variables, which the browser resolves for its theme."""

import html
from typing import Any

import plotly.graph_objects as go

FIRST, SECOND = "var(--accent)", "var(--second)"
MUTED, _GRID = "var(--muted)", "var(--line)"


def share_axis(floor: float, title: str | None = None) -> dict[str, Any]:
    span = max(1 - floor, 0.1)
    return {
        "range": [1 - span * 1.1, 1 + span * 0.06],
        "tickformat": ".0%",
        "nticks": 6,
        "title": {"text": title},
    }


def base_layout(x_axis: dict[str, Any], y_axis: dict[str, Any]) -> dict[str, Any]:
    axis = {
        "gridcolor": _GRID,
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
        "title_font_size": 12,
        "title_standoff": 8,
    }
    return {
        "xaxis": x_axis | axis,
        "yaxis": y_axis | axis | {"ticklabelstandoff": 6},
        "template": {},
        "font": {"family": "var(--font)", "size": 12, "color": MUTED},
        "paper_bgcolor": "var(--surface)",
        "plot_bgcolor": "var(--surface)",
        "margin": {"l": 42, "r": 8, "t": 10, "b": 40},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "var(--surface)",
            "bordercolor": MUTED,
            "font_color": "var(--text)",
        },
        "showlegend": False,
        "shapes": [],
        "annotations": [],
    }


def label(text: str, colour: str, **place: Any) -> dict[str, Any]:
    font = {"color": colour, "size": 11}
    return {"text": plain(text), "font": font, "showarrow": False, "xanchor": "left"} | place


def plain(text: str) -> str:
    """plotly draws markup in labels and hover text, but would show `&quot;` as it is."""
    return html.escape(text, quote=False)


def figure(traces: list[go.Scatter], layout: dict[str, Any]) -> dict[str, Any]:
    drawn: dict[str, Any] = go.Figure(traces, layout).to_plotly_json()
    return drawn
