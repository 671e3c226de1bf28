"""Over-dispersed starting points: every direction that a reaction can take, in some chain."""

import numpy as np

from pta_core.numerics.arrays import Signs
from pta_core.progress import Monitor
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import ModeSearch, State
from pta_core.thermo.space import Space

_DIVE_NODES = 200


def dispersed_states(
    space: Space, orthants: Orthants, mode: State, n_chains: int, monitor: Monitor
) -> list[State]:
    """The mode, and states that reverse its signs. Past `n_chains`, states share reversals."""
    nothing = np.zeros_like(mode.signs)
    states, demands = [mode], [nothing]

    def find(required: Signs) -> State | None:
        search = ModeSearch(space, orthants, required, mode.point.active)
        search.dive(monitor, _DIVE_NODES)
        # Leave the chain some room to move inside the confidence region.
        limit = mode.objective + 0.95 * (space.squared_radius - mode.objective)
        return search.best if search.best and search.best.objective < limit else None

    for reaction, sign in enumerate(mode.signs):
        if monitor.expired:
            break
        monitor.report("Finding a start for each reaction direction", reaction / len(nothing))
        if any(state.signs[reaction] != sign for state in states):
            continue
        required = nothing.copy()
        required[reaction] = -sign
        host = 1 + reaction % max(n_chains - 1, 1)
        if len(states) >= max(n_chains, 2) and (shared := find(demands[host] + required)):
            states[host], demands[host] = shared, shared.signs * (shared.signs != mode.signs)
        elif state := find(required):
            states.append(state)
            demands.append(state.signs * (state.signs != mode.signs))
    return states
