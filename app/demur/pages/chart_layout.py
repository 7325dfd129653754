"""What all charts share. Colours are CSS variables, which the browser resolves for its theme."""

import html
from typing import Any

Trace = dict[str, Any]

FIRST, SECOND = "var(--accent)", "var(--second)"
MUTED, _GRID = "var(--muted)", "var(--line)"


def share_axis(floor: float, title: str | None = None) -> dict[str, Any]:
    span = max(1 - floor, 0.1)
    return {
        "range": [1 - span * 1.1, 1 + span * 0.06],
        "tickformat": ".0%",
        "nticks": 6,
        "title": {"text": title} if title else {},
    }


def base_layout(x_axis: dict[str, Any], y_axis: dict[str, Any]) -> dict[str, Any]:
    axis = {"gridcolor": _GRID, "zeroline": False, "fixedrange": True, "automargin": True}
    x_axis, y_axis = (
        each | {"title": each["title"] | {"font": {"size": 12}, "standoff": 8}}
        for each in (x_axis, y_axis)
    )
    return {
        "xaxis": x_axis | axis,
        "yaxis": y_axis | axis | {"ticklabelstandoff": 6},
        "font": {"family": "var(--font)", "size": 12, "color": MUTED},
        "paper_bgcolor": "var(--surface)",
        "plot_bgcolor": "var(--surface)",
        "margin": {"l": 42, "r": 8, "t": 10, "b": 40},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "var(--surface)",
            "bordercolor": MUTED,
            "font": {"color": "var(--text)"},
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


def scatter(**attributes: Any) -> Trace:
    return {"type": "scatter", **attributes}


def figure(traces: list[Trace], layout: dict[str, Any]) -> dict[str, Any]:
    """Build a plotly figure, and return it as the JSON that plotly.js draws."""
    # Imported on first use: it is slow to load, and most processes draw no chart.
    # numpy first, to wait for a thread that is importing it: plotly would use it half-loaded.
    import numpy  # noqa: F401
    import plotly.graph_objects as go

    # An empty template keeps plotly from loading its default, which would override the theme.
    # Validating takes several times as long as building, so the tests do it instead.
    chart = go.Figure(traces, layout | {"template": {}}, _validate=False)
    built: dict[str, Any] = chart.to_dict()
    del built["layout"]["template"]
    return built
