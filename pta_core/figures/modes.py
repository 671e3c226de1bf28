"""Figures of what lies behind the modes, and of what would settle them."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from pta_core.figures.theme import BLUE, GREY, VERMILION, figure, ranked, texts


def ranking(items: Sequence[str], values: pd.Series, axis: str, chosen: str = "") -> go.Figure:
    """Bars to click. Each carries its id as `customdata`."""
    labels = texts(items)
    bars = go.Bar(
        x=values,
        y=labels,
        orientation="h",
        customdata=[[item] for item in items],
        marker_color=[VERMILION if item == chosen else BLUE for item in items],
    )
    return ranked([bars], axis, labels, dragmode=False)


def standard_against_activity(separation: pd.DataFrame, chosen: str) -> go.Figure:
    """Fig. 4D."""
    points = go.Scatter(
        x=separation.d_standard,
        y=separation.d_activity,
        mode="markers+text",
        text=texts(separation.reaction.where(separation.reaction == chosen, "")),
        textposition="top right",
        hovertext=texts(separation.reaction),
        customdata=separation[["reaction"]],
        marker={
            "color": [VERMILION if key == chosen else BLUE for key in separation.reaction],
            "size": 9,
        },
    )
    most = 1.1 * max(separation.d_standard.max(), separation.d_activity.max())
    even = go.Scatter(x=[0, most], y=[0, most], mode="lines", line={"color": GREY, "dash": "dot"})
    x, y = "Cohen's d of the standard energy", "Cohen's d of the activity term"
    return figure([even, points], x, y, showlegend=False)
