"""Figures of a model and its data."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pta_core.figures.theme import BLUE, CONCENTRATION_AXIS, GREY, SKY, ranked, texts, whiskers
from pta_core.network.model import Network
from pta_core.thermo.measurements import LOG_CONC_MEAN, LOG_CONC_SD, Concentration, Rate

_MOST_ROWS = 60


def reactions_by_place(network: Network) -> go.Figure:
    places = Counter(
        "exchange or sink"
        if r.is_boundary
        else " ↔ ".join(sorted(network.compartments[c] for c in network.compartments_of(r)))
        for r in network.reactions.values()
    ).most_common(12)
    labels, counts = texts(place for place, _ in places), [count for _, count in places]
    return _counts(labels, counts, BLUE)


def coverage(table: pd.DataFrame) -> go.Figure:
    counts = table.reason.str.partition(":")[0].value_counts()
    colours = [
        BLUE if reason == "constrained" else SKY if reason.startswith("constrained") else GREY
        for reason in counts.index
    ]
    return _counts(texts(counts.index), list(counts), colours)


def _counts(labels: list[str], counts: list[int], colours: str | list[str]) -> go.Figure:
    bars = go.Bar(x=counts, y=labels, text=counts, orientation="h", marker_color=colours)
    return ranked([bars.update(textposition="outside", cliponaxis=False)], "Reactions", labels)


def measured_rates(rates: Mapping[str, Rate], network: Network) -> go.Figure:
    keys = list(rates)[:_MOST_ROWS]
    low, high = np.clip(
        [rates[key].bounds(network.reactions[key]) for key in keys],
        -network.flux_cap,
        network.flux_cap,
    ).T
    centre = (low + high) / 2
    points = go.Scatter(
        x=centre,
        y=texts(keys),
        mode="markers",
        marker={"color": BLUE, "size": 9},
        error_x=whiskers(low, centre, high),
    )
    return ranked([points], "Allowed flux (the model's units)", texts(keys))


def measured_concentrations(concentrations: Mapping[str, Concentration]) -> go.Figure:
    keys = sorted(concentrations, key=lambda key: -concentrations[key].log_mean)[:_MOST_ROWS]
    mean, sd = np.array(
        [(concentrations[key].log_mean, concentrations[key].log_sd) for key in keys]
    ).T
    low, centre, high = np.exp([mean - 2 * sd, mean, mean + 2 * sd])
    points = go.Scatter(
        x=centre,
        y=texts(keys),
        mode="markers",
        marker={"color": BLUE, "size": 8},
        error_x=whiskers(low, centre, high),
    )
    made = ranked(
        [points], f"{CONCENTRATION_AXIS}, ±2 sd; grey is the general prior ±1 sd", texts(keys)
    )
    made.add_vrect(
        *np.exp([LOG_CONC_MEAN - LOG_CONC_SD, LOG_CONC_MEAN + LOG_CONC_SD]),
        fillcolor=GREY,
        opacity=0.15,
        line_width=0,
    )
    return made.update_xaxes(type="log", exponentformat="power")
