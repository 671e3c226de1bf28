"""A cycle or a conflict as a small network."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go
from scipy.sparse.csgraph import shortest_path

from pta_core.figures.theme import BLUE, GREY, VERMILION, figure, texts
from pta_core.network.model import Network

_MOST_REACTIONS = 30
_MOST_TERMS = 12  # a biomass reaction would fill the picture


def cycle_network(
    fluxes: Mapping[str, float], network: Network, is_currency: Callable[[str], bool]
) -> go.Figure:
    """Squares are reactions, red where their bounds allow one way. Arrows follow the flux."""
    reactions = [network.reactions[key] for key in list(fluxes)[:_MOST_REACTIONS]]
    links = []
    for index, reaction in enumerate(reactions):
        for side in (-1, 1):
            terms = [
                key
                for key, n in reaction.stoichiometry.items()
                if n * side * fluxes[reaction.id] > 0
            ]
            shown = [key for key in terms if not is_currency(key)] or terms
            links += [(index, key, side) for key in shown[:_MOST_TERMS]]
    metabolites = list(dict.fromkeys(key for _, key, _ in links))
    edges = [(index, len(reactions) + metabolites.index(key))[::side] for index, key, side in links]
    x, y = _layout(len(reactions) + len(metabolites), edges)
    n = len(reactions)
    squares = go.Scatter(
        x=x[:n],
        y=y[:n],
        mode="markers+text",
        text=[f"<b>{name}</b>" for name in texts(r.id for r in reactions)],
        textposition="top center",
        hovertext=texts(f"{r.equation}  [{r.lower:g}, {r.upper:g}]" for r in reactions),
        hoverinfo="text",
        cliponaxis=False,
        marker={
            "symbol": "square",
            "size": 16,
            "color": [BLUE if r.lower < 0 < r.upper else VERMILION for r in reactions],
        },
    )
    circles = go.Scatter(
        x=x[n:],
        y=y[n:],
        mode="markers+text",
        text=texts(metabolites),
        textposition="bottom center",
        hoverinfo="text",
        cliponaxis=False,
        marker={"size": 10, "color": GREY},
    )
    arrows = [
        {
            "ax": x[start],
            "ay": y[start],
            "x": x[end],
            "y": y[end],
            "axref": "x",
            "ayref": "y",
            "arrowhead": 2,
            "arrowwidth": 1.6,
            "arrowcolor": GREY,
            "standoff": 11,
            "startstandoff": 11,
            "text": "",
        }
        for start, end in edges
    ]
    made = figure(
        [squares, circles],
        None,
        None,
        min(240 + 14 * len(x), 620),
        showlegend=False,
        annotations=arrows,
    )
    return made.update_xaxes(visible=False, range=[-1.35, 1.35]).update_yaxes(
        visible=False, range=[-1.25, 1.25]
    )


def _layout(n_nodes: int, edges: list[tuple[int, ...]]) -> np.ndarray:
    """Place nodes at about their distances in the graph, by stress majorisation."""
    adjacency = np.zeros((n_nodes, n_nodes))
    adjacency[tuple(np.transpose(edges))] = 1
    distance = shortest_path(adjacency, directed=False, unweighted=True)
    distance[np.isinf(distance)] = distance[np.isfinite(distance)].max() + 1
    centred = np.eye(n_nodes) - 1 / n_nodes
    values, vectors = np.linalg.eigh(-centred @ distance**2 @ centred / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # parts twins
    for _ in range(100):
        gaps = points[:, None] - points
        points = (
            gaps * (distance / np.maximum(np.linalg.norm(gaps, axis=2), 1e-9))[..., None]
        ).mean(axis=1)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return (points / np.maximum(np.abs(points).max(axis=0), 0.6)).T
