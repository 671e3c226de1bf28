"""A cycle or a conflict as a small network."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from pta_core.figures.maps import Paint, metabolic_map
from pta_core.figures.theme import BLUE, VERMILION
from pta_core.maps.automatic import IsCurrency, automatic_layout
from pta_core.network.model import Network

_MOST_REACTIONS = 30


def cycle_network(
    fluxes: Mapping[str, float], network: Network, is_currency: IsCurrency
) -> go.Figure:
    """Squares are reactions, red where their bounds allow one way. Arrows follow the flux."""
    reactions = [network.reactions[key] for key in list(fluxes)[:_MOST_REACTIONS]]
    paint = Paint(
        {key: int(np.sign(flux)) for key, flux in fluxes.items()},
        reactions={r.id: float(r.lower < 0 < r.upper) for r in reactions},
        scale=[[0, VERMILION], [1, BLUE]],
    )
    notes = {r.id: f"{r.equation}  [{r.lower:g}, {r.upper:g}]" for r in reactions}
    layout = automatic_layout(reactions, is_currency)
    height = min(240 + 14 * (len(layout.nodes) + len(reactions)), 620)
    return metabolic_map(layout, paint, notes, height=height)
